//! Words like `{in}` in a user's shell command.

/// As the user writes it, and the variable that carries its value to the shell.
pub(crate) type Placeholder = (&'static str, &'static str);

/// Puts a variable in the place of each placeholder, quoted to suit the quotes around it. No path
/// is ever part of the command, so none can be taken for shell syntax.
pub(super) fn with_variables(command: &str, placeholders: &[Placeholder]) -> String {
    let (mut script, mut rest) = (String::new(), command);
    let (mut quote, mut is_escaped) = (None, false);
    while let Some(character) = rest.chars().next() {
        if let Some((placeholder, name)) = placeholders.iter().find(|one| rest.starts_with(one.0)) {
            if is_escaped {
                // It is a backslash before a path, and must not escape what we add.
                script.push('\\');
            }
            script += &match quote {
                Some('"') if cfg!(windows) => format!("%{name}%"),
                _ if cfg!(windows) => format!("\"%{name}%\""),
                Some('"') => format!("${{{name}}}"),
                Some(_) => format!("'\"${name}\"'"),
                None => format!("\"${name}\""),
            };
            (rest, is_escaped) = (&rest[placeholder.len()..], false);
            continue;
        }
        match (character, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = !cfg!(windows),
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        script.push(character);
        rest = &rest[character.len_utf8()..];
    }
    script
}
