//! Tells the user about files with logins that a search skipped because of their names.

use super::LoginTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::formats::htpasswd::SkippedFile;

pub const CHECK: Check = Check {
    id: "htpasswd-file-skipped",
    summary: "A file with users is skipped as a backup or a disabled file",
    explanation: "\
Like `oc apply -f` on a folder, a search takes HtpasswdUsers, Secrets and ConfigMaps only from files that end in `.yaml`,
`.yml` or `.json`. It also skips an htpasswd file with an extension such as `.disabled` or `.old`. So renaming
`bob.yaml` to `bob.yaml.disabled` removes that login. A file that is named on the command line or under `inputs` always counts.",
    run: Run::Logins(run),
};

fn run(target: &LoginTarget) -> Vec<Finding> {
    let logins = target.logins;
    logins
        .missed_files()
        .into_iter()
        .map(|file| Finding::note(&file.at, file.to_string(), SkippedFile::HELP))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::Origin;
    use crate::formats::htpasswd::{Logins, ResolvedUsers};
    use crate::source::File;
    use crate::testing::user;

    fn findings(file_name: &str, origin: Origin) -> Vec<Finding> {
        let file = File::of(file_name, &user("bob", "value: example"));

        let logins = Logins::in_file(&file, origin).unwrap();
        run(&LoginTarget::new(&logins, &ResolvedUsers::of(&logins)))
    }

    #[test]
    fn notes_a_disabled_file_only_if_a_search_found_it() {
        let notes = findings("bob.yaml.disabled", Origin::Found);
        assert!(notes[0].message.contains("bob.yaml.disabled"));
        assert!(findings("bob.yaml.disabled", Origin::Named).is_empty());
        assert!(findings("bob.yaml", Origin::Found).is_empty());
    }
}
