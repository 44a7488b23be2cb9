use super::Strictness::{Everywhere, SparingWords};
use super::*;

#[test]
fn secrets_are_found_in_every_place_and_settings_are_left() {
    let mut wrong = Vec::new();
    for case in include_str!("cases.txt").lines().filter(|line| line.contains('¦') && !line.starts_with('#')) {
        let mut words = Vec::from_iter(case.replace(['‹', '›', '«', '»'], "").split('¦').map(String::from));
        let found = in_arguments(&words[0], &words[1..]);
        for (word, found) in words[1..].iter_mut().zip(found) {
            for Found { range, is_sure, .. } in found.into_iter().rev() {
                word.insert(range.end, if is_sure { '›' } else { '»' });
                word.insert(range.start, if is_sure { '‹' } else { '«' });
            }
        }
        wrong.extend(words.into_iter().zip(case.split('¦')).filter(|(got, expected)| got != expected));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_variable_is_judged_by_its_name_and_by_its_value() {
    for name in ["PGPASSWORD", "DB_PASS", "GH_PAT", "MYSQL_PWD", "npm_config__authToken", "AWS_SECRET_ACCESS_KEY"] {
        assert!(is_secret_variable(name, "x"), "{name}");
    }
    assert!(is_secret_variable("DATABASE_URL", "postgres://me:x@db/shop"));
    for name in ["PATH", "SSH_AUTH_SOCK", "GIT_AUTHOR_NAME", "XAUTHORITY", "OLDPWD", "TOKENIZERS_PARALLELISM"] {
        assert!(!is_secret_variable(name, "x"), "{name}");
    }
    assert_eq!(in_value("PWD", "/"), []);
}

#[test]
fn a_secret_is_struck_out_in_any_spelling_and_a_word_only_as_a_password() {
    let mut striker = Striker::default();
    ["pä\"ss/w&rd", "postgres", "123456", "n0thing", "a1b2"].into_iter().for_each(|secret| striker.add(secret));
    let strike = |json: &str, strictness| striker.strike_json(json, strictness).unwrap_or(json.into());
    for spelling in [r#"pä\"ss/w&rd"#, r#"p\\u00e4\\\"ss/w&rd"#, r#"pä\"ss/w\u0026rd"#, "p%C3%A4%22ss%2Fw%26rd"] {
        assert_eq!(strike(&format!(r#"["a\n{spelling}."]"#), SparingWords), r#"["a\n[secret]."]"#);
    }
    let result =
        r#"{"text":"postgres://postgres:postgres@db {\"DB_PW\":\"postgres\"} a\n0thing xn0thing 123456","pin":123456}"#;
    assert_eq!(
        strike(result, SparingWords),
        r#"{"text":"postgres://postgres:[secret]@db {\"DB_PW\":\"[secret]\"} a\n0thing xn0thing 123456","pin":123456}"#
    );
    assert_eq!(
        striker.strike("no postgres, a1b2, --pin a1b2", Everywhere).unwrap(),
        "no [secret], a1b2, --pin [secret]"
    );
}

#[test]
fn any_text_gives_ranges_that_are_in_order_and_on_characters() {
    let pieces =
        Vec::from_iter("token|--key|-p|=|:|://|@|\"|'|\\|;|&|?|,| |{|}|[|]|${|%22|%|é|🧾|a1|Bearer |/|\n".split('|'));
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let found = in_arguments("node", std::slice::from_ref(&text)).remove(0);
        assert!(found.iter().all(|found| text.get(found.range.clone()).is_some()), "{text}");
        assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start), "{text}");
    }
}
