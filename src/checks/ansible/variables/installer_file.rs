use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, FileContent, FileKind, FileState, NamedFile, V3_10};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{count, quote};
use crate::source::{Location, Shown};

pub const CHECK: Check = Check {
    id: "installer-file",
    summary: "A file that the inventory names is missing, or has the wrong content",
    explanation: "\
The installer reads the htpasswd file, the certificates and their keys on the machine that runs Ansible. A file that is not
there is a note, because shiftcheck may be running elsewhere.

- In `openshift_master_htpasswd_file`, every line that is not empty needs text on both sides of a colon. A comment stops the install.
- From 3.10, the `certfile` of `openshift_master_ca_certificate` must hold exactly one certificate.
- Any other file of certificates needs at least one, in PEM form.

Ansible looks for a relative path beside the playbook and in its roles, and not beside the inventory or in the working
directory. Start the path with `{{ inventory_dir }}`.",
    run: Run::Ocp3Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in &install.named_files {
        findings.extend(check_path(file));
        if let FileState::Read(content) = &file.state {
            findings.extend(check_content(file, content));
        }
    }
    findings
}

/// How a message about `file` starts.
fn describe(file: &NamedFile) -> String {
    if file.name.is_empty() {
        return format!("a file that {} names", quote(&file.at.path));
    }
    format!(
        "{}, which {} names,",
        quote(&file.name),
        quote(&file.at.path)
    )
}

/// Whether `finding` says that the content of `file` is withheld.
pub fn reports_withheld_file(finding: &Finding, file: &NamedFile) -> bool {
    matches!(file.state, FileState::Read(FileContent::Withheld))
        && finding.rule == CHECK.id
        && finding.subject == subject(file, "content")
}

/// One variable may name several files, and each may have several problems.
fn subject(file: &NamedFile, problem: &str) -> String {
    format!("{problem}:{}", Shown::new(&file.name))
}

fn check_path(file: &NamedFile) -> Option<Finding> {
    match file.state {
        FileState::Missing => {
            let message = format!("{} is not there", describe(file));
            let help = "make sure that the machine which runs Ansible has it, or correct the path";
            Some(Finding::note(&file.at, message, help).about(subject(file, "missing")))
        }
        FileState::Exists | FileState::Read(_) if file.is_relative => {
            let message = format!(
                "{} has a relative path, and Ansible looks for it beside the playbook",
                describe(file)
            );
            let help = "unless the playbook is in that folder, start the path with \
                        `{{ inventory_dir }}`";
            Some(Finding::note(&file.at, message, help).about(subject(file, "relative")))
        }
        _ => None,
    }
}

fn check_content(file: &NamedFile, content: &FileContent) -> Option<Finding> {
    let finding = match *content {
        FileContent::Htpasswd { ref bad_line } => bad_htpasswd_line(file, bad_line.as_ref()?),
        FileContent::NotHtpasswd => Finding::warning(
            &file.at,
            format!(
                "{} does not look like an htpasswd file, as few of its lines hold a hash",
                describe(file)
            ),
            "correct the path, or make the file with `htpasswd -B`; the installer hashes nothing",
        ),
        FileContent::Withheld => Finding::warning(
            &file.at,
            format!("{} is blank, or its content is withheld", describe(file)),
            "put the real file there; or, if it is added later, run `shiftcheck check --templates`",
        ),
        FileContent::Certificates(0) => Finding::warning(
            &file.at,
            format!("{} holds no PEM certificate", describe(file)),
            "correct the path, or convert the file with `openssl x509 -inform der`",
        ),
        FileContent::Certificates(number) if number > 1 && file.kind == FileKind::ClusterCa => {
            let certificates = count(number, "certificate");
            let message = format!("{} holds {certificates}", describe(file));
            let help = "keep only the certificate that signs, and put the rest of its chain in \
                        `openshift_additional_ca`";
            Finding::rejected(&file.at, message, help).since(V3_10)
        }
        FileContent::Certificates(_) => return None,
    };
    Some(finding.about(subject(file, "content")))
}

fn bad_htpasswd_line(file: &NamedFile, line: &Location) -> Finding {
    let (number, _) = line.position();
    let message =
        format!("line {number} of the htpasswd file is not `user:hash`, so the installer stops");
    let help = "remove the line; the installer allows no comments";
    Finding::rejected(line, message, help).related(&file.at, "the inventory names the file")
}
