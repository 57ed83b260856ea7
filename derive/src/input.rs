//! A type's definition, with structs and enums in one form.

use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, Generics, Ident, LitStr, Member, Path, Result,
    Token, Type, WherePredicate, parse_quote,
};

pub(crate) struct Definition<'a> {
    pub(crate) name: &'a Ident,
    pub(crate) generics: &'a Generics,
    /// The path of `uniquer`.
    pub(crate) library: Path,
    /// What the user gave in place of the inferred ones.
    pub(crate) bounds: Option<Vec<WherePredicate>>,
    /// A struct has one.
    pub(crate) variants: Vec<Variant<'a>>,
}

pub(crate) struct Variant<'a> {
    /// A struct's has none.
    pub(crate) name: Option<&'a Ident>,
    pub(crate) fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub(crate) member: Member,
    pub(crate) ty: &'a Type,
    pub(crate) is_skipped: bool,
}

impl<'a> Definition<'a> {
    pub(crate) fn read(input: &'a DeriveInput) -> Result<Self> {
        let (mut library, mut bounds) = (parse_quote!(::uniquer), None);
        for_each_option(&input.attrs, |option| {
            if option.path.is_ident("crate") {
                library = option.value()?.parse()?;
            } else if option.path.is_ident("bound") {
                let text: LitStr = option.value()?.parse()?;
                let list = text.parse_with(Punctuated::<_, Token![,]>::parse_terminated)?;
                bounds = Some(Vec::from_iter(list));
            } else {
                return Err(option.error("a type takes only `crate = path` and `bound = \"..\"`"));
            }
            Ok(())
        })?;
        let variants = match &input.data {
            Data::Struct(data) => vec![Variant::read(None, &data.fields)?],
            Data::Enum(data) => Result::from_iter(data.variants.iter().map(|variant| {
                for_each_option(&variant.attrs, |option| {
                    Err(option.error("put `#[trace(skip)]` on the variant's fields"))
                })?;
                Variant::read(Some(&variant.ident), &variant.fields)
            }))?,
            Data::Union(_) => {
                return Err(Error::new_spanned(
                    &input.ident,
                    "a union cannot derive `Trace`",
                ));
            }
        };
        Ok(Self {
            name: &input.ident,
            generics: &input.generics,
            library,
            bounds,
            variants,
        })
    }
}

impl<'a> Variant<'a> {
    fn read(name: Option<&'a Ident>, fields: &'a Fields) -> Result<Self> {
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let mut is_skipped = false;
            for_each_option(&field.attrs, |option| {
                if !option.path.is_ident("skip") {
                    return Err(option.error("a field takes only `#[trace(skip)]`"));
                }
                is_skipped = true;
                Ok(())
            })?;
            Ok(Field {
                member,
                ty: &field.ty,
                is_skipped,
            })
        });
        let fields = fields.collect::<Result<_>>()?;
        Ok(Self { name, fields })
    }
}

fn for_each_option(
    attributes: &[Attribute],
    mut read: impl FnMut(ParseNestedMeta<'_>) -> Result<()>,
) -> Result<()> {
    (attributes.iter())
        .filter(|attribute| attribute.path().is_ident("trace"))
        .try_for_each(|attribute| attribute.parse_nested_meta(&mut read))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_derived_is_named() {
        let cases: [(DeriveInput, &str); 4] = [
            (parse_quote!(union U { a: u8 }), "a union"),
            (
                parse_quote!(
                    #[trace(skip)]
                    struct S;
                ),
                "a type takes only",
            ),
            (
                parse_quote!(
                    struct S(#[trace(skp)] u8);
                ),
                "a field takes only",
            ),
            (
                parse_quote!(
                    enum E {
                        #[trace(skip)]
                        A(u8),
                    }
                ),
                "the variant's fields",
            ),
        ];
        for (input, message) in cases {
            let error = Definition::read(&input).err().expect(message);
            assert!(error.to_string().contains(message), "{error}");
        }
    }
}
