use super::*;

const GENERATED: &str = "Zq7Lm2Xv9Rt4Kp8W";
const LEAKING: &str = include_str!("../../tests/cases/secrets/leaking-commands.txt");

fn cases(file: &str) -> impl Iterator<Item = String> {
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.replace('⏎', "\n"))
}

fn is_refused(note: &str) -> bool {
    find(note).iter().any(|secret| secret.looks_real)
}

#[track_caller]
fn assert_none(wrong: impl Iterator<Item = String>) {
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn leak(form: &str, secret: &str) -> Option<String> {
    let masked = mask(&form.replace("@@", secret)).into_owned();
    let mut pieces = (0..=secret.len() - 6).map(|start| &secret[start..start + 6]);
    pieces.any(|piece| masked.contains(piece)).then_some(masked)
}

fn forms_for_any_password() -> impl Iterator<Item = String> {
    cases(
        LEAKING
            .split_once("# These must hide a generated")
            .unwrap()
            .0,
    )
}

#[test]
fn no_command_leaks() {
    assert_none(cases(LEAKING).filter_map(|form| leak(&form, GENERATED)));
    assert_none(forms_for_any_password().filter_map(|form| leak(&form, "swordfish")));
}

#[test]
fn only_the_secret_is_masked() {
    for form in [
        "API_KEY=@@ DB_PASSWORD='@@' make",
        "curl -H 'Authorization: Bearer @@' -su me:@@ x",
        r#"curl -d "{\"password\": \"@@\", \"a\": 1}" 'http://h/?token=@@&x=1'"#,
        "psql postgres://app:@@@db/app",
        "ssh host 'mysql -uroot -p@@ db; mkdir -p x'",
        "echo @@ | docker login -u me --password-stdin",
    ] {
        assert_eq!(
            mask(&form.replace("@@", GENERATED)),
            form.replace("@@", MASK)
        );
    }
}

#[test]
fn ordinary_commands_stay_readable() {
    let commands = cases(include_str!("../../tests/cases/secrets/plain-commands.txt"));
    assert_none(
        commands
            .filter(|command| mask(command) != *command)
            .map(|command| mask(&command).into_owned()),
    );
}

#[test]
fn ordinary_notes_pass() {
    let notes = cases(include_str!("../../tests/cases/secrets/plain-notes.txt"));
    assert_none(notes.filter(|note| is_refused(note)));
}

#[test]
fn notes_with_secrets_are_refused() {
    let notes = cases(include_str!("../../tests/cases/secrets/secret-notes.txt"));
    assert_none(notes.filter(|note| !is_refused(&note.replace("@@", GENERATED))));
}

fn random_text(random: &mut fastrand::Rng, alphabet: &str, length: usize) -> String {
    (0..length)
        .map(|_| char::from(random.choice(alphabet.bytes()).unwrap()))
        .collect()
}

const ALPHABETS: [&str; 4] = [
    "0123456789abcdef",
    "0123456789abcdefghijklmnopqrstuvwxyz",
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_",
];

#[test]
fn random_text_looks_generated() {
    let mut random = fastrand::Rng::with_seed(3);
    for alphabet in ALPHABETS {
        let texts = (0..1000).map(|_| random_text(&mut random, alphabet, 20));
        let missed = texts.filter(|text| !values::is_generated(text)).count();
        assert!(missed <= 50, "{missed} of 1000 from {alphabet}");
    }
}

#[test]
fn a_secret_stays_hidden_however_its_command_is_wrapped() {
    let mut random = fastrand::Rng::with_seed(11);
    let forms: Vec<_> = forms_for_any_password().collect();
    let wrap = |_| {
        let mut form = random.choice(&forms).unwrap().clone();
        for _ in 0..random.usize(..4) {
            form = match random.usize(..5) {
                0 => format!("bash -c {}", shell_words::quote(&form)),
                1 => format!("ssh host {}", shell_words::quote(&form)),
                2 => format!("cd 'a;b' && {form}"),
                3 => format!("echo \"it's\" # it's\n{form}"),
                _ => format!("{form}\nls -l"),
            };
        }
        let alphabet = random.choice(&ALPHABETS[..3]).unwrap();
        leak(&form, &random_text(&mut random, alphabet, 20))
    };
    assert_none((0..1500).filter_map(wrap).take(10));
}

#[test]
fn any_text_can_be_masked() {
    let pieces = "token|password|=|:| |'|\"|\\|設|://|@|curl|-u|-p|-----BEGIN |\n|a1|$(|)|`|${a:-|}|$'|#|<|>|&|;|*|\r|Zq7Lm2Xv9";
    let pieces: Vec<_> = pieces.split('|').chain(["|", "\n|--|\n|"]).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..14))
            .map(|_| *random.choice(&pieces).unwrap())
            .collect();
        let found = find(&text);
        assert!(
            found
                .iter()
                .all(|secret| text.get(secret.span.clone()).is_some()),
            "{text:?}"
        );
        assert!(
            found
                .windows(2)
                .all(|pair| pair[0].span.end <= pair[1].span.start),
            "{text:?}"
        );
        assert_eq!(mask_in_place(&text).len(), text.len(), "{text:?}");
    }
}
