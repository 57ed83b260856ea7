//! The derive for `uniquer::Trace`. Use it through uniquer's feature `derive`.

mod bounds;
mod expand;
mod input;

use proc_macro::TokenStream;

/// Implements `Trace` for a struct or an enum whose fields are `Trace`.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `#[trace(skip)]` | A field | It holds no handle of the owner that is walked. It needs only `Clone` and `Debug` |
/// | `#[trace(bound = "T: Trace + Ord")]` | The type | The bounds of the impl, in place of those below |
/// | `#[trace(crate = path)]` | The type | Where `uniquer` is, if not at `::uniquer` |
///
/// Each type parameter that a field holds must be `Trace`, and one that is written inside an `Id` must
/// also be a `Kind`. Give `bound` if a field needs more or less, as the key of a map does.
#[proc_macro_derive(Trace, attributes(trace))]
pub fn derive_trace(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as syn::DeriveInput);
    input::Definition::read(&input)
        .map_or_else(syn::Error::into_compile_error, |definition| {
            expand::implementation(&definition)
        })
        .into()
}
