//! The `{-# ... #-}` at the end of the output.

use uniquer_ir::Printer;

use crate::ir::ResourceGroup;

/// Prints the resources as MLIR lays them out, with their values as in `source`.
pub fn print(p: &mut Printer<'_>, groups: &[ResourceGroup], source: &str) {
    if groups.is_empty() {
        return;
    }
    let sections = [(false, "dialect_resources"), (true, "external_resources")];
    let sections = sections.into_iter().filter_map(|(is_external, name)| {
        let groups = groups
            .iter()
            .filter(move |group| group.is_external == is_external);
        groups.clone().next().map(|_| (name, groups))
    });
    p.text("\n{-#");
    lines(p, "  ", sections, |p, (name, groups)| {
        p.text(name).text(": {");
        lines(p, "    ", groups, |p, group| {
            p.text(&group.owner).text(": {");
            lines(p, "      ", &group.resources, |p, resource| {
                p.keyword_or_string(&resource.key)
                    .text(": ")
                    .text(&source[resource.value.clone()]);
            });
            p.text("\n    }");
        });
        p.text("\n  }");
    });
    p.text("\n#-}\n");
}

/// Prints each item on a new line, with commas between them.
fn lines<T>(
    p: &mut Printer<'_>,
    indentation: &str,
    items: impl IntoIterator<Item = T>,
    print: impl Fn(&mut Printer<'_>, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        print(
            p.text(if index == 0 { "\n" } else { ",\n" })
                .text(indentation),
            item,
        );
    }
}
