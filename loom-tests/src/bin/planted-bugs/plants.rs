//! The bugs, and the tests that must each fail on them.

pub struct Plant {
    pub name: &'static str,
    /// Code that occurs once in the libraries, blanks and commas aside. `fault` replaces the
    /// expression between « and ». If nothing is between them, it is evaluated there, and its
    /// result is kept to the end of the block.
    pub site: &'static str,
    pub fault: &'static str,
    /// Tests or their modules. `*` stands for any one name.
    pub caught_by: &'static [&'static str],
    /// A plant that must be on as well, and that alone must not fail those tests.
    pub hidden_without: Option<&'static str>,
}

const fn plant(
    name: &'static str,
    site: &'static str,
    fault: &'static str,
    caught_by: &'static [&'static str],
) -> Plant {
    Plant {
        name,
        site,
        fault,
        caught_by,
        hidden_without: None,
    }
}

/// Makes the marked ordering `Relaxed`.
const fn relax(name: &'static str, site: &'static str, by: &'static [&'static str]) -> Plant {
    plant(name, site, "std::sync::atomic::Ordering::Relaxed", by)
}

impl Plant {
    /// For a `Release` that follows one of the epoch's fences, which releases the same writes.
    const fn behind_a_fence(self) -> Self {
        Self {
            hidden_without: Some("no-pin"),
            ..self
        }
    }
}

#[rustfmt::skip]
pub const PLANTS: &[Plant] = &[
    // Both sides of each publication.
    relax("slot-release", "compare_exchange(EMPTY, word.0, «Release»",
        &["readers::resolve_after_get"]).behind_a_fence(),
    relax("slot-acquire", "Word(self.0.load(«Acquire»))",
        &["readers::resolve_after_get", "forms::with_a_constructor_that_fails"]),
    relax("overwrite-release", "self.0.store(word.0, «Release»)",
        &["reuse::a_stale_reader_meets_a_key_that_came_with_the_reuse"]).behind_a_fence(),
    relax("branch-release", "branch, «AcqRel»",
        &["splits::get_against_a_split", "splits::two_splitters", "splits::the_first_leaf_grows_under_two_inserts"]),
    relax("branch-acquire", "self.branch.load(«Acquire»)",
        &["splits::get_against_a_split", "transitions::disable::leaf_split", "transitions::disable_then_enable::leaf_split"]),
    relax("directory-release", "self.directory.compare_exchange(old, new, «Release»",
        &["splits::get_against_directory_growth", "splits::two_threads_grow_the_directory"]),
    relax("directory-acquire", "self.directory.load(«Acquire»)",
        &["splits::get_against_directory_growth"]),
    relax("node-hint-release", "store(node_hint(node), «Release»)",
        &["splits::get_against_repaired_hints"]).behind_a_fence(),
    relax("node-hint-acquire", "self.cells(hash).0.load(«Acquire»)",
        &["splits::get_against_repaired_hints"]),
    relax("leaf-hint-release", "store(node.leaf.first_bucket(), «Release»)",
        &["splits::get_against_repaired_hints"]).behind_a_fence(),
    relax("leaf-hint-acquire", "self.cells(hash).1.load(«Acquire»)",
        &["splits::get_against_repaired_hints"]),
    relax("page-release", "origin, «AcqRel»",
        &["readers::iterate_beside_an_insert"]),
    relax("page-acquire", "origin_number(position))?.load(«Acquire»)",
        &["readers::iterate_beside_an_insert"]),
    relax("chain-release", "compare_exchange(first, link, «AcqRel»",
        &["inserts::first_use_of_a_kind"]),
    relax("chain-acquire", "self.head(key).load(«Acquire»)",
        &["inserts::first_use_of_a_kind"]),
    relax("mark-release", "word.store(mark, «Release»)",
        &["readers::an_index_that_leads_to_a_value_is_found_by_key"]),
    relax("mark-acquire", "as_ref() }.load(«Acquire»); if T::IS_SIZED",
        &["readers::an_index_that_leads_to_a_value_is_found_by_key"]),
    relax("mode-release", "old.next(state).0, «Release»",
        &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("mode-acquire", "self.word.load(«Acquire»)",
        &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("owner-release", "store(seat.token().0, «Release»)",
        &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("owner-acquire", "self.owner.load(«Acquire»)",
        &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("plain-cleared-release", "store(std::ptr::null_mut(), «Release»)",
        &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("plain-worker-acquire", "self.plain_worker.load(«Acquire»)",
        &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("flag-down-release", "progress.store(self.progress, «Release»)",
        &["transitions::enable_locking::same_key", "readers::what_was_counted_is_found"]),
    relax("flag-down-acquire", "self.progress.load(«Acquire»).is_multiple_of(2)",
        &["transitions::enable_locking::same_key"]),
    relax("flag-up-release", "progress.store(progress + 1, «Release»)",
        &["readers::what_was_counted_is_found"]),
    relax("progress-acquire", "let progress = self.progress.load(«Acquire»)",
        &["readers::resolve_after_get"]),
    relax("pending-release", "pending.store(word.0, «Release»)",
        &["readers::resolve_after_get"]),
    relax("pending-acquire", "self.pending.load(«Acquire»)",
        &["readers::resolve_after_get"]),
    relax("ticket-acquire", "ticket.load(«Acquire»)",
        &["reuse::the_stale_inserter_itself_releases_the_leaf"]),
    relax("seat-release", "listed\").fetch_add(1, «Release»)",
        &["seats::a_seat_passes_to_a_new_thread"]),
    relax("seat-acquire", "try_update(«Acquire», Relaxed, claim)",
        &["seats::a_seat_passes_to_a_new_thread"]),

    // The trie.
    plant("slot-stored-without-cas", "=> «self.end.slot.publish(word)»", "self.end.slot.overwrite(word); true",
        &["inserts::same_key", "inserts::different_keys", "splits::same_key_against_its_split",
          "forms::by_value", "forms::from_an_iterator", "forms::as_a_handle_that_dereferences",
          "forms::with_a_header", "forms::in_batches_of_opposite_order",
          "forms::with_a_constructor_that_interns", "forms::as_a_symbol", "scopes::two_threads_share_a_scope",
          "pools::workers_intern_beside_what_was_interned_with_locking_off"]),
    plant("freeze-skipped", "«node.leaf.words(Bucket::freeze)»",
        "node.leaf.words(|bucket| bucket.snapshot().filled())",
        &["splits::insert_against_a_split"]),
    plant("branch-stored-without-cas",
        "«self.branch.compare_exchange(std::ptr::null_mut(), branch, AcqRel, Acquire).is_ok()»",
        "self.branch.store(branch, super::sync::Release); true",
        &["splits::two_splitters"]),
    plant("absent-from-a-stale-leaf", "Err(_) if «node.branch().is_some()»", "false",
        &["reuse::a_stale_reader_finds_a_key_that_has_left_the_leaf"]),
    plant("reuse-without-the-epoch", "let ticket = «Ticket::default()»", "Arc::new(AtomicBool::new(true))",
        &["reuse::a_stale_inserter_holds_the_reuse_back"]),
    plant("node-unchecked-after-pin", "«self.node.branch().is_none()» && match access", "true",
        &["reuse::a_stale_inserter_holds_the_reuse_back"]),
    plant("no-pin", "map(|(_, seat)| «seat.pin_and_fence()»)",
        "unsafe { std::ptr::read(crossbeam_epoch::unprotected()) }",
        &["reuse::a_stale_inserter_holds_the_reuse_back"]),
    plant("equal-hash-is-a-hit", "«record.holds(key)».then", "true",
        &["inserts::colliding_hashes", "inserts::colliding_hashes_that_outgrow_their_leaf"]),

    // The store, and the tables of a context.
    plant("unmarked-winner-ignored", "pending.filter(|&word| «self.trie.contains(word)»)", "false",
        &["readers::resolve_after_a_lost_race", "readers::what_was_found_is_iterated", "stalls"]),
    plant("pending-word-trusted", "pending.filter(|&word| «self.trie.contains(word)»)", "true",
        &["readers::a_loser_is_never_an_entry"]),
    plant("mark-not-read-again", "index)).or_else(|| «layer.committed(index)»)", "None",
        &["readers::resolve_after_get"]),
    plant("unmarked-winner-uncounted", "if self.trie.contains(word) => «finished + 1»", "finished",
        &["readers::what_was_found_is_counted"]),
    plant("loser-keeps-its-index", "«reserves.return_index(index)»", "",
        &["inserts::a_loser_uses_its_index_again"]),
    plant("loser-never-dropped", "unsafe { «self.record.value().drop_in_place()» }", "",
        &["inserts::same_key"]),
    plant("second-table-for-a-kind", "if let Some(winner) = «self.own_links(first).find(|link| link.key == key)»", "None",
        &["inserts::first_use_of_a_kind", "scopes::two_threads_store_a_scopes_first_value_of_a_kind"]),
    plant("link-drops-its-chain", "Err(newer) => «first = newer»", "head.store(link, super::sync::Release); return &(*link).item",
        &["inserts::first_use_of_two_kinds"]),
    plant("scope-skips-its-base", "base: «base.map(|base| NonNull::from(&base.raw))»", "None",
        &["scopes"]),

    // Modes and pools.
    plant("changer-fence-removed", "«fence(SeqCst)»; for index in family.indexes()", "",
        &["transitions::enable_locking::same_key", "transitions::disable::same_key"]),
    plant("owner-fence-removed", "inserter.shared.is_some() { «fence(SeqCst)»", "",
        &["transitions::enable_locking::same_key"]),
    plant("pin-before-the-flag", "«»let mut flag = worker.raise_flag(word);",
        "inserter.shared.map(|(_, seat)| seat.pin_and_fence())",
        &["transitions::disable::same_key"]),
    plant("flags-not-awaited", "«index.wait_until_idle()»;", "",
        &["transitions::*::same_key", "transitions::*::first_use", "changes::a_lone_interner_changes_mode",
          "changes::enable_against_disable", "changes::external_pool_against_disable", "pools::a_worker_disables"]),
    plant("plain-map-not-copied", "«index.absorb_plain(old, seat)»", "",
        &["transitions::*::other_key", "transitions::*::lookup", "forms::in_a_batch_while_locking_turns_off",
          "transitions::enable_locking::leaf_split", "transitions::enable_multithreading::leaf_split",
          "transitions::set_external_pool::leaf_split", "transitions::automatic_switch::leaf_split"]),
    plant("generation-ignored", "Self(«(self.0 | Self::STATE) + 1 + state»)", "state",
        &["changes::off_on_off_by_different_threads", "changes::two_disables"]),
    plant("mode-unchecked-after-pin", "pin_and_fence()); if «mode_has_changed()»", "false",
        &["transitions::disable::same_key", "pools::another_thread_disables"]),
    plant("owner-ignored", "«self.owner.load(Acquire) == token.0»", "true",
        &["transitions::automatic_switch::same_key", "changes::the_owner_looks_while_another_takes_over"]),
    plant("plain-worker-kept", "«»if let Some(worker) = self.worker_if_any(seat) {",
        "if let Some(worker) = self.workers.iter().find(|worker| unsafe { worker.read_plain(|plain| plain.is_current(mode)) }) {
            self.plain_worker.store(std::ptr::from_ref(&**worker).cast_mut(), Release)
        }",
        &["changes::two_disables"]),
    plant("trie-presumed-empty", "let trie_is_empty = «self.workers.iter().all(|worker| worker.status().0 == 0)»", "true",
        &["changes::an_owner_returns"]),
    plant("token-reused-with-its-seat", "Token(«(turn + 1)» << NUMBER_BITS", "1",
        &["seats::the_owner_exits_with_locking_off"]),
    plant("changes-overlap", "let _changing = «lock(&mode.changing)»", "lock(Box::leak(Box::new(Mutex::new(()))))",
        &["changes::two_enables"]),
    plant("active-pool-replaced", "if «pools.active.is_some()» { drop(pools);", "false",
        &["changes::two_external_pools"]),
    plant("earliest-failure-reported", "Failure::Error(_)), «*index»", "0",
        &["pools::the_lowest_failure_is_reported"]),

    // Progress.
    plant("splitter-awaited", "|| «end.slot.is_frozen()»", "false",
        &["stalls::in_a_split_that_freezes_a_slot"]),
    plant("hits-pin", "«»let first_slot = hash.bits() as usize",
        "super::seat::Seat::with_current(|seat| drop(seat.pin_and_fence()))",
        &["reads::an_interner_is_only_read", "reads::a_context_is_only_read", "reads::a_scope_and_its_base_are_only_read"]),
    plant("misses-lock", "«»let source = make(key)?;", "drop(super::sync::lock(&Default::default()) as super::sync::MutexGuard<'_, ()>)",
        &["reads::a_miss_is_seen_to_write_and_takes_no_lock"]),

    // The IR.
    plant("earlier-name-unregistered", "key: «self.try_operation_name(name)?»",
        "self.operation_name(self.get::<str>(name).map_or(name, |_| \"\"))",
        &["a_name_interned_during_its_dialects_load_keeps_its_handle"]),
    plant("name-registered-early", "«cx.sees(&registered.status)».then_some", "true",
        &["a_registered_name_has_its_dialect"]),
    plant("dialect-ready-at-once", ".filter(|dialect| «self.sees(&dialect.record.value.status)»)", "true",
        &["a_dialect_shows_only_with_its_names_registered"]),
    relax("dialect-release", "is_ready.store(true, «Ordering::Release»)",
        &["a_dialect_shows_only_with_its_names_registered"]).behind_a_fence(),
    relax("dialect-acquire", "is_ready.load(«Ordering::Acquire»)",
        &["a_dialect_shows_only_with_its_names_registered"]),
    plant("unready-not-reread", "status.is_ready() || «self.sees_under_lock(status)»", "false",
        &["loading::a_dialect_shows_only_with_its_dependency"]),
    plant("lookup-waits-for-turn", "fn sees_under_lock(&self, status: &Status) -> bool { «»let state",
        "self.take_turn()",
        &["loading::no_lookup_waits_for_an_extension"]),
    plant("outsider-sees-load", "0 => «status.is_ready()»", "status.is_complete()",
        &["loading::no_lookup_waits_for_an_extension"]),
    plant("turn-not-handed-on", "self.at_turn_depth(«depth + 1»)", "0",
        &["loading::no_lookup_waits_for_an_extension", "loading::an_extensions_threads_take_turns_to_load"]),
    plant("inner-turn-shared", "while «state.turn_holders.len() > depth»",
        "depth == 0 && !state.turn_holders.is_empty()",
        &["loading::an_extensions_threads_take_turns_to_load"]),
    plant("turn-ends-unannounced", "«loader.turn_ended.notify_all()»;", "()",
        &["loading::an_extensions_threads_take_turns_to_load"]),
    plant("extension-uses-pool", "«cx.with_serial_helpers(|| apply(cx, dialects))»", "apply(cx, dialects)",
        &["loading::no_helper_within_a_load_uses_the_pool"]),
    plant("load-thread-uses-pool", "«self.turn_depth > 0 || is_busy && self.state().depth_of(self) > 0»", "false",
        &["loading::no_helper_within_a_load_uses_the_pool"]),
    plant("append-runs-no-extension", "registry.append(registry)?; «turn.cx.run_due_extensions()»", "Ok(())",
        &["an_interface_is_added_while_its_dialect_loads"]),
    plant("load-runs-no-extension", "set_complete(true); «self.run_due_extensions()»", "Ok(())",
        &["an_interface_is_added_while_its_dialect_loads"]),
    plant("body-checked-then-set", "let first = «definition.get_or_init(|| Definition::new(body))»;",
        "definition.get().unwrap_or_else(|| {
            definition.get_or_init(|| Definition::new(body));
            &*Box::leak(Box::new(Definition::new(body)))
        })",
        &["two_threads_set_different_struct_bodies"]),
    plant("equal-body-refused", "«!self.is_inherited(ty.0) || definition.get().is_some()»",
        "definition.get().is_none()",
        &["two_threads_set_equal_struct_bodies"]),
    plant("body-not-reread", "is_watched.swap(true, Ordering::AcqRel); «self.defined_as()»", "None",
        &["a_struct_is_converted_while_it_gets_its_body"]),
    relax("watch-acquire", "is_watched.swap(true, «Ordering::AcqRel»)",
        &["a_struct_is_converted_while_it_gets_its_body"]),

    // The correction to loom's search.
    plant("no-witness", "«self.witnesses[lane].load(Relaxed)»", "false", &["harness"]),
];
