//! Room for deep recursion.

/// Wraps each recursion that follows the input's nesting, so that none depends on the stack size
/// of the thread that happens to run it.
pub fn with_stack<T>(recurse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 4 << 20, recurse)
}
