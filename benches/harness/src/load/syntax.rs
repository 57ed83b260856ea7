//! The types and the token trees of real Rust sources, as programs for [`crate::forest`].

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::Visit;
use syn::{GenericArgument, PathArguments, ReturnType, Type, TypeParamBound};

use super::{Built, Keys, LONGEST_STREAM, corpus};
use crate::forest::{Expected, Step};
use crate::key::KeyKind;

/// A run of tokens is cut after this many, since checking a tree recurses along it.
const LONGEST_RUN: usize = 500;

/// Each type that is written in the sources and is not part of another.
pub(crate) fn types(folders: &[PathBuf]) -> Result<Built> {
    struct Types<'a>(&'a mut Vec<Vec<u8>>);

    impl Visit<'_> for Types<'_> {
        fn visit_type(&mut self, ty: &Type) {
            write_type(ty, self.0.push_mut(Vec::new()));
        }
    }

    programs(folders, |source, programs| {
        if let Ok(file) = syn::parse_file(source) {
            Types(programs).visit_file(&file);
        }
    })
}

/// The tokens of the sources. Each holds the number of its text, and the rest of its run.
pub(crate) fn token_trees(folders: &[PathBuf]) -> Result<Built> {
    let mut texts = HashMap::new();
    programs(folders, |source, programs| {
        let tokens = Vec::from_iter(source.parse::<TokenStream>().unwrap_or_default());
        // An item ends with a group or a semicolon, so these are roughly the file's items.
        let is_end = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Brace);
        for item in tokens.split_inclusive(is_end) {
            write_tokens(item, &mut texts, programs.push_mut(Vec::new()));
        }
    })
}

/// Gathers what `add` makes of each Rust file, until there are enough steps.
fn programs(folders: &[PathBuf], mut add: impl FnMut(&str, &mut Vec<Vec<u8>>)) -> Result<Built> {
    let (mut programs, mut bytes) = (Vec::new(), 0);
    for path in corpus::shuffled_files(folders)? {
        if bytes < 4 * LONGEST_STREAM && path.extension().is_some_and(|extension| extension == "rs")
        {
            let before = programs.len();
            add(
                &String::from_utf8_lossy(&corpus::read(&path)?),
                &mut programs,
            );
            bytes += programs[before..].iter().map(Vec::len).sum::<usize>();
        }
    }
    ensure!(!programs.is_empty(), "no Rust sources under {folders:?}");
    let keys = Keys::collect(&programs, |program, out| out.extend(program))?;
    let Expected { calls, entries, .. } = Expected::of(keys.stream(KeyKind::Programs));
    Built::repeating(KeyKind::Programs, keys, calls, entries)
}

fn write_type(ty: &Type, program: &mut Vec<u8>) {
    let around = |number, inner: &Type, program: &mut Vec<u8>| {
        write_type(inner, program);
        Step::Around.write(number, program);
    };
    match ty {
        Type::Path(ty) => write_path(&ty.path, program),
        Type::Reference(ty) => around(usize::from(ty.mutability.is_some()), &ty.elem, program),
        Type::Ptr(ty) => around(2, &ty.elem, program),
        Type::Slice(ty) => around(3, &ty.elem, program),
        Type::Array(ty) => around(4, &ty.elem, program),
        Type::Paren(ty) => write_type(&ty.elem, program),
        Type::Tuple(ty) => {
            ty.elems.iter().for_each(|item| write_type(item, program));
            Step::Tuple.write(ty.elems.len(), program);
        }
        Type::FnPtr(ty) => {
            match &ty.output {
                ReturnType::Type(_, output) => write_type(output, program),
                ReturnType::Default => Step::Tuple.write(0, program),
            }
            ty.inputs
                .iter()
                .for_each(|input| write_type(&input.ty, program));
            Step::Function.write(ty.inputs.len(), program);
        }
        Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
        | Type::TraitObject(syn::TypeTraitObject { bounds, .. })
            if let Some(TypeParamBound::Trait(bound)) = bounds.first() =>
        {
            write_path(&bound.path, program);
            Step::Around.write(5, program);
        }
        _ => Step::Atom.write(usize::from(matches!(ty, Type::Never(_))), program),
    }
}

fn write_path(path: &syn::Path, program: &mut Vec<u8>) {
    let last = path.segments.last().expect("a path has a segment");
    let name = last.ident.to_string();
    let Some(len) = u8::try_from(name.len()).ok().filter(|_| name.is_ascii()) else {
        return Step::Atom.write(2, program);
    };
    let mut count = 0;
    if let PathArguments::AngleBracketed(arguments) = &last.arguments {
        for argument in &arguments.args {
            if let GenericArgument::Type(ty) = argument {
                write_type(ty, program);
                count += 1;
            }
        }
    }
    Step::Named.write(count, program);
    program.push(len);
    program.extend(name.bytes());
}

/// Builds the run from its end, since each token holds the rest.
fn write_tokens(run: &[TokenTree], texts: &mut HashMap<String, usize>, program: &mut Vec<u8>) {
    Step::Atom.write(0, program);
    for token in run.iter().take(LONGEST_RUN).rev() {
        if let TokenTree::Group(group) = token {
            write_tokens(&Vec::from_iter(group.stream()), texts, program);
            Step::Group.write(group.delimiter() as usize, program);
        } else {
            let next = texts.len();
            Step::Token.write(*texts.entry(token.to_string()).or_insert(next), program);
        }
    }
}
