//! The bugs, and the tests that must each fail on them.

pub struct Plant {
    pub name: &'static str,
    /// The name in one `point!` of the libraries.
    pub point: &'static str,
    pub fault: Fault,
    /// Tests or their modules. `*` stands for any one name.
    pub caught_by: &'static [&'static str],
    /// Plants that must be on as well, and that alone must not fail those tests.
    pub hidden_without: Option<&'static str>,
}

/// Code to evaluate at a point.
pub enum Fault {
    Instead(&'static str),
    Before(&'static str),
}

type Tests = &'static [&'static str];

const fn plant(
    name: &'static str,
    point: &'static str,
    code: &'static str,
    caught_by: Tests,
) -> Plant {
    Plant {
        name,
        point,
        fault: Fault::Instead(code),
        caught_by,
        hidden_without: None,
    }
}

const fn before(name: &'static str, point: &'static str, code: &'static str, by: Tests) -> Plant {
    Plant {
        fault: Fault::Before(code),
        ..plant(name, point, code, by)
    }
}

/// Makes the ordering at the point of that name `Relaxed`.
const fn relax(name: &'static str, by: Tests) -> Plant {
    plant(name, name, "std::sync::atomic::Ordering::Relaxed", by)
}

impl Plant {
    /// For a `Release` that follows the handshake's fence or the epoch's, which release the same writes.
    const fn behind_a_fence(self) -> Self {
        Self {
            hidden_without: Some("no-pin inserter-fence-removed"),
            ..self
        }
    }
}

#[rustfmt::skip]
pub const PLANTS: &[Plant] = &[
    // Both sides of each publication.
    relax("slot-release", &["readers::resolve_after_get"]).behind_a_fence(),
    relax("slot-acquire", &["readers::resolve_after_get", "forms::with_a_constructor_that_fails"]),
    relax("overwrite-release", &["reuse::a_stale_reader_meets_a_key_that_came_with_the_reuse"]).behind_a_fence(),
    relax("branch-release",
        &["splits::get_against_a_split", "splits::two_splitters", "splits::the_first_leaf_grows_under_two_inserts"]),
    relax("branch-acquire",
        &["splits::get_against_a_split", "transitions::disable::leaf_split", "transitions::disable_then_enable::leaf_split"]),
    relax("directory-release", &["splits::get_against_directory_growth", "splits::two_threads_grow_the_directory"]),
    relax("directory-acquire", &["splits::get_against_directory_growth"]),
    relax("node-hint-release", &["splits::get_against_repaired_hints"]).behind_a_fence(),
    relax("node-hint-acquire", &["splits::get_against_repaired_hints"]),
    relax("leaf-hint-release", &["splits::get_against_repaired_hints"]).behind_a_fence(),
    relax("leaf-hint-acquire", &["splits::get_against_repaired_hints"]),
    relax("chunk-release", &["memory::allocations_are_disjoint"]),
    relax("chunk-acquire", &["memory::allocations_are_disjoint"]),
    relax("cells-release", &["memory::a_cell_is_set_while_the_array_grows", "readers::iterate_beside_an_insert"]),
    relax("cells-acquire", &["memory::a_cell_is_set_while_the_array_grows", "readers::iterate_beside_an_insert"]),
    relax("cell-release", &["memory::a_cell_is_set_while_the_array_grows"]),
    relax("cell-acquire", &["memory::a_cell_is_set_while_the_array_grows"]),
    relax("chain-release", &["inserts::first_use_of_a_kind"]),
    relax("chain-acquire", &["inserts::first_use_of_a_kind"]),
    relax("mark-release", &["readers::an_index_that_leads_to_a_value_is_found_by_key"]),
    relax("mark-acquire", &["readers::an_index_that_leads_to_a_value_is_found_by_key"]),
    relax("mode-release", &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("mode-acquire", &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("named-release", &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("named-acquire", &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("plain-worker-release", &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("plain-worker-acquire", &["changes::the_owner_looks_while_locking_turns_on"]),
    relax("flag-down-release", &["transitions::enable_locking::same_key", "readers::what_was_counted_is_found"]),
    relax("flag-down-acquire", &["transitions::enable_locking::same_key"]),
    relax("flag-up-release", &["readers::what_was_counted_is_found"]),
    relax("progress-acquire", &["readers::resolve_after_get"]),
    relax("pending-release", &["readers::resolve_after_get"]),
    relax("pending-acquire", &["readers::resolve_after_get"]),
    relax("ticket-acquire", &["reuse::the_stale_splitter_itself_releases_the_leaf"]),
    relax("hold-release", &["without_std::calls_take_turns_with_the_plain_map"]),
    relax("hold-acquire", &["without_std::calls_take_turns_with_the_plain_map"]),
    relax("seat-release", &["seats::a_seat_passes_to_a_new_thread"]),
    relax("seat-acquire", &["seats::a_seat_passes_to_a_new_thread"]),

    // The trie.
    plant("slot-stored-without-cas", "slot-fill", "self.put(word); true",
        &["inserts::same_key", "inserts::different_keys", "splits::same_key_against_its_split",
          "forms::by_value", "forms::from_an_iterator", "forms::as_a_handle_that_dereferences",
          "forms::with_a_header", "forms::in_batches_of_opposite_order",
          "forms::with_a_constructor_that_interns", "forms::as_a_symbol", "scopes::two_threads_share_a_scope",
          "pools::workers_intern_beside_what_was_interned_with_locking_off"]),
    plant("any-vacant-slot-filled", "slot-expected",
        "Some(self.load()).filter(|&bits| bits != FROZEN && bits % 2 == 0).unwrap_or(vacant(node))",
        &["reuse::a_stale_inserter_meets_the_reused_leaf"]),
    plant("freeze-skipped", "freeze", "bucket.count_words()", &["splits::insert_against_a_split"]),
    plant("branch-stored-without-cas", "branch-set",
        "self.branch.store(branch, crate::engine::sync::Release); true", &["splits::two_splitters"]),
    plant("hints-trusted", "hints-agree", "true", &["reuse::a_stale_reader_finds_a_key_that_has_left_the_leaf"]),
    plant("absent-from-a-stale-leaf", "node-replaced", "false",
        &["reuse::a_stale_reader_finds_a_key_that_has_left_the_leaf"]),
    plant("reuse-without-the-epoch", "ticket", "Arc::new(AtomicBool::new(true))",
        &["reuse::a_stale_splitter_holds_the_reuse_back"]),
    plant("node-unchecked-after-pin", "replaced-before-pin", "false", &["reuse::a_stale_splitter_holds_the_reuse_back"]),
    plant("no-pin", "pin", "unsafe { std::ptr::read(crossbeam_epoch::unprotected()) }",
        &["reuse::a_stale_splitter_holds_the_reuse_back"]),
    plant("equal-hash-is-a-hit", "keys-equal", "true",
        &["inserts::colliding_hashes", "inserts::colliding_hashes_that_outgrow_their_leaf"]),

    // Memory, the store, and the tables of a context.
    plant("bump-without-cas", "bump",
        "let old = header.cursor.load(Relaxed);
        header.cursor.try_update(Relaxed, Relaxed, |_| advance(old)).map(|_| old)",
        &["memory::allocations_are_disjoint"]),
    plant("cell-not-frozen", "cell-freeze", "None", &["memory::a_cell_is_set_while_the_array_grows"]),
    plant("index-never-tentative", "mark-tentative", "", &["readers::resolve_after_get"]),
    plant("unmarked-winner-ignored", "uncommitted-entry", "None",
        &["readers::resolve_after_a_lost_race", "readers::what_was_found_is_iterated", "stalls"]),
    plant("pending-word-trusted", "pending-published", "true", &["readers::a_loser_is_never_an_entry"]),
    plant("earlier-word-left-pending", "pending-cleared", "", &["readers::what_was_counted_is_found"]),
    plant("mark-not-read-again", "mark-again", "None", &["readers::resolve_after_get"]),
    plant("unmarked-winner-uncounted", "count-pending", "false", &["readers::what_was_found_is_counted"]),
    before("loser-keeps-its-index", "mark-wipe", "block.indices.start += 1", &["inserts::a_loser_uses_its_index_again"]),
    plant("loser-never-dropped", "draft-drop", "", &["inserts::same_key"]),
    plant("second-table-for-a-kind", "chain-rival", "None",
        &["inserts::first_use_of_a_kind", "scopes::two_threads_store_a_scopes_first_value_of_a_kind"]),
    plant("link-drops-its-chain", "chain-retry", "head.store(link, crate::engine::sync::Release); return &(*link).item",
        &["inserts::first_use_of_two_kinds"]),
    plant("scope-skips-its-base", "base", "None", &["scopes"]),

    // Modes and pools.
    plant("changer-fence-removed", "changer-fence", "",
        &["transitions::enable_locking::same_key", "transitions::disable::same_key"]),
    plant("inserter-fence-removed", "inserter-fence", "",
        &["transitions::enable_locking::same_key", "transitions::disable::same_key"]),
    plant("save-stops-nothing", "pause", "", &["turns::a_save_holds_no_key_without_the_one_before"]),
    plant("pause-turns-locking-on", "keeps-off", "request == Request::Off", &["turns::a_save_leaves_the_owner_its_mode"]),
    plant("last-block-not-taken", "take-last-block", "", &["turns::a_new_owner_goes_on_from_the_last_index"]),
    plant("last-block-taken-beside-others", "is-alone", "true", &["inserts::different_keys"]),
    plant("flags-not-awaited", "flags-wait", "",
        &["transitions::*::same_key", "transitions::*::first_use", "changes::a_lone_interner_changes_mode",
          "changes::enable_against_disable", "changes::external_pool_against_disable", "pools::a_worker_disables"]),
    plant("plain-map-not-copied", "plain-map-copy", "",
        &["transitions::*::other_key", "transitions::*::lookup", "changes::the_owner_looks_while_another_takes_over",
          "transitions::enable_locking::leaf_split", "transitions::enable_multithreading::leaf_split",
          "transitions::set_external_pool::leaf_split", "transitions::automatic_switch::leaf_split",
          "forms::in_a_batch_while_locking_turns_off", "changes::a_plain_map_overflows_while_another_thread_looks"]),
    plant("generation-ignored", "generation", "0", &["changes::off_on_off_by_different_threads", "changes::two_disables"]),
    plant("mode-unchecked-after-fence", "mode-changed", "false",
        &["transitions::disable::same_key", "pools::another_thread_disables"]),
    plant("owner-ignored", "named", "true",
        &["transitions::automatic_switch::same_key"]),
    plant("plain-worker-kept", "plain-worker-clear", "", &["changes::two_disables"]),
    plant("any-caller-owns", "holds-first-worker", "true", &["without_std"]),
    plant("held-map-freed", "abandoned-seat", "seat.claim_another(number + 2)", &["changes::the_owner_looks_while_locking_turns_on"]),
    plant("trie-presumed-empty", "trie-is-empty", "true", &["changes::an_owner_returns"]),
    plant("token-reused-with-its-seat", "token-turn", "1", &["seats::the_owner_exits_with_locking_off"]),
    plant("changes-overlap", "change-lock", "lock(std::boxed::Box::leak(Mutex::new(()).into()))", &["changes::two_enables"]),
    plant("active-pool-replaced", "pool-is-active", "false",
        &["changes::two_external_pools"]),
    plant("earliest-failure-reported", "failure-rank", "0",
        &["pools::the_lowest_failure_is_reported"]),

    // Progress.
    plant("splitter-awaited", "slot-frozen", "false", &["stalls::in_a_split_that_freezes_a_slot"]),
    before("hits-write", "guess", "crate::engine::sync::AtomicU64::new(0).fetch_add(1, crate::engine::sync::Relaxed)",
        &["reads::an_interner_is_only_read", "reads::a_context_is_only_read", "reads::a_scope_and_its_base_are_only_read"]),
    plant("gaps-look-tentative", "is-tentative", "true", &["reads::iteration_does_not_visit_the_threads_that_left_gaps"]),
    before("misses-lock", "construct", "drop(crate::engine::sync::lock(&crate::engine::sync::Mutex::new(())))",
        &["reads::a_miss_is_seen_to_write_and_takes_no_lock"]),

    // The IR.
    plant("earlier-name-unregistered", "registered-name",
        "self.operation_name(self.get::<str>(name).map_or(name, |_| \"\"))",
        &["a_name_interned_during_its_dialects_load_keeps_its_handle"]),
    plant("name-registered-early", "name-is-visible", "true",
        &["a_registered_name_has_its_dialect"]),
    plant("dialect-ready-at-once", "dialect-is-visible", "true",
        &["a_dialect_shows_only_with_its_names_registered"]),
    relax("dialect-release",
        &["a_dialect_shows_only_with_its_names_registered"]).behind_a_fence(),
    relax("dialect-acquire",
        &["a_dialect_shows_only_with_its_names_registered"]),
    plant("unready-not-reread", "sees-under-lock", "false",
        &["loading::a_dialect_shows_only_with_its_dependency"]),
    before("lookup-waits-for-turn", "sees-under-lock",
        "self.take_turn()",
        &["loading::no_lookup_waits_for_an_extension"]),
    plant("outsider-sees-load", "outsider-sees", "status.is_complete()",
        &["loading::no_lookup_waits_for_an_extension"]),
    plant("turn-not-handed-on", "inner-turn", "0",
        &["loading::no_lookup_waits_for_an_extension", "loading::an_extensions_threads_take_turns_to_load"]),
    plant("inner-turn-shared", "turn-is-held",
        "depth == 0 && !state.turn_holders.is_empty()",
        &["loading::an_extensions_threads_take_turns_to_load"]),
    plant("turn-ends-unannounced", "turn-ended", "()",
        &["loading::an_extensions_threads_take_turns_to_load"]),
    plant("extension-uses-pool", "extension", "apply(cx, dialects)",
        &["loading::no_helper_within_a_load_uses_the_pool"]),
    plant("load-thread-uses-pool", "is-within-a-turn", "false",
        &["loading::no_helper_within_a_load_uses_the_pool"]),
    plant("append-runs-no-extension", "extensions-after-append", "Ok(())",
        &["an_interface_is_added_while_its_dialect_loads"]),
    plant("load-runs-no-extension", "extensions-after-load", "Ok(())",
        &["an_interface_is_added_while_its_dialect_loads"]),
    plant("body-checked-then-set", "body-set",
        "definition.get().unwrap_or_else(|| {
            definition.get_or_init(|| Definition::new(body));
            &*Box::leak(Box::new(Definition::new(body)))
        })",
        &["two_threads_set_different_struct_bodies"]),
    plant("equal-body-refused", "body-may-be-set",
        "definition.get().is_none()",
        &["two_threads_set_equal_struct_bodies"]),
    plant("body-not-reread", "body-again", "None",
        &["a_struct_is_converted_while_it_gets_its_body"]),
    relax("watch-acquire",
        &["a_struct_is_converted_while_it_gets_its_body"]),

    // The correction to loom's search.
    plant("no-witness", "witness", "false", &["harness"]),
];
