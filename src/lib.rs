//! A lock-free interning engine for compilers.
