//! Scans and photos, with both engines. PP-OCR's weights are the copy in the `rapidocr` wheel.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::mpsc;
use std::{fs, thread};

use readback_testkit::{Home, eventually, tests_path};
use serde_json::{Value, json};

use super::home_with_reader;

const RECEIPT: &str = "Fernhill Books\nReceipt number  48213\nPaper and string  12.40\nTotal due  86.95";
const ENGINES: [&str; 2] = ["pp-ocr", "tesseract"];

fn make(home: &Home, names: &[&str]) {
    let mut python = Command::new(tests_path(".venv/bin/python"));
    assert!(
        python.arg(tests_path("fixtures/scans.py")).args(names).current_dir(home.folder()).status().unwrap().success()
    );
}

fn use_folder(home: &Home, name: &str) {
    home.set(
        "models.json",
        &["providers", "local", "models"],
        json!([{"id": "ocr", "path": home.folder().join(name)}]),
    );
}

fn use_engine(home: &Home, engine: &str) {
    if engine == "pp-ocr" {
        make(home, &["weights"]);
        use_folder(home, "weights");
    } else {
        home.set("settings.json", &["ocrEngine"], engine.into());
    }
}

fn command<'a>(files: &[&'a str]) -> Vec<&'a str> {
    [&["extract", "--field", "total:number", "--json", "--allow-hosted", "."], files].concat()
}

/// Makes the files, and gives each one's line from `extract`, with its `text` less blank lines.
fn read(home: &Home, files: &[&str]) -> Vec<Value> {
    make(home, files);
    let mut lines = home.run(&command(files)).ok().lines();
    assert_eq!(lines.len(), files.len());
    for line in &mut lines {
        line["text"] =
            home.run(&["source", line["fullResult"].as_str().unwrap()]).ok().stdout.replace("\n\n", "\n").trim().into();
    }
    lines
}

#[track_caller]
fn assert_receipts(home: &Home, engine: &str, files: &[&str]) {
    for line in read(home, files) {
        assert_eq!(
            [&line["text"], &line["ocr"], &line["gaps"]],
            [&json!(RECEIPT), &json!([engine]), &Value::Null],
            "{line}"
        );
    }
}

#[test]
fn every_format_reads_the_same() {
    let (home, _services) = home_with_reader();
    use_engine(&home, "pp-ocr");
    let formats = [
        "a.webp",
        "a.gif",
        "a.bmp",
        "a.tiff",
        "a.pdf",
        "alpha.png",
        "pages.tiff",
        "fax.tiff",
        "jpeg.tiff",
        "palette.tiff",
    ];
    assert_receipts(&home, "pp-ocr", &formats);
}

#[test]
fn a_photo_reads_the_same_however_it_was_held() {
    for engine in ENGINES {
        let (home, _services) = home_with_reader();
        use_engine(&home, engine);
        assert_receipts(
            &home,
            engine,
            &["exif.jpg", "left.png", "upside-down.png", "right.png", "skewed.png", "long.png", "dark.png"],
        );
    }
}

#[test]
fn small_print_is_read_and_a_blank_page_is_not_made_up() {
    let (home, _services) = home_with_reader();
    use_engine(&home, "pp-ocr");
    let lines = read(&home, &["small-print.png", "cut-short.jpg"]);
    assert!(lines[0]["text"].as_str().unwrap().contains("12.40\nTotal due  86.95\nStatement"), "{}", lines[0]);
    assert_eq!(lines[1]["gaps"][0]["what"], "the end of the picture");
    make(&home, &["blank.png"]);
    home.run(&command(&["blank.png"])).fails(1, &["blank.png", "no text"]);
}

#[test]
fn a_smudged_digit_goes_to_review_with_either_engine() {
    for engine in ENGINES {
        let home = Home::new();
        use_engine(&home, engine);
        home.set("settings.json", &["threshold"], 0.05.into());
        let lines = read(&home, &["a.png", "smudged.png"]);
        assert_eq!(lines[0]["values"]["total"], 86.95, "{}", lines[0]);
        assert_eq!(lines[1]["uncertain"]["total"]["reason"], "illegible", "{}", lines[1]);
    }
}

#[test]
fn a_large_logo_leaves_no_gap_in_its_mail() {
    let (home, _services) = home_with_reader();
    use_engine(&home, "tesseract");
    let line = read(&home, &["logo.eml"]).remove(0);
    assert_eq!(
        [&line["text"], &line["gaps"]],
        [&json!("Subject: Your receipt\nTotal due 86.95"), &Value::Null],
        "{line}"
    );
}

#[test]
fn a_script_that_the_model_lacks_is_a_gap() {
    let (home, _services) = home_with_reader();
    use_engine(&home, "pp-ocr");
    home.set("settings.json", &["ocrLanguages"], json!(["eng"]));
    let line = read(&home, &["russian.png"]).remove(0);
    assert!(line["gaps"][0]["cause"].as_str().unwrap().contains("another script"), "{line}");
}

#[test]
fn a_scan_on_which_the_second_engine_failed_is_read_again() {
    let (home, _services) = home_with_reader();
    use_engine(&home, "pp-ocr");
    make(&home, &["russian.png"]);
    let trouble = home.folder().join("trouble");
    let failing = format!(
        "#!/bin/sh\n[ $1 = --list-langs ] && printf 'Languages:\\nrus\\n' && exit\n/bin/cat {} >&2\nexit 1",
        trouble.display()
    );
    fs::set_permissions(home.file("bin/tesseract", failing), fs::Permissions::from_mode(0o755)).unwrap();
    let path = home.folder().join("bin");
    let home = home.with_variable("PATH", path);
    for cause in ["out of memory", "killed"] {
        fs::write(&trouble, cause).unwrap();
        let line = home.run(&command(&["russian.png"])).ok().json();
        assert!(line["gaps"][0]["cause"].as_str().unwrap().contains(cause), "{line}");
    }
}

#[test]
fn the_folder_may_be_laid_out_as_published_and_a_wrong_one_is_an_error() {
    let (home, _services) = home_with_reader();
    make(&home, &["published"]);
    use_folder(&home, "published");
    assert_receipts(&home, "pp-ocr", &["a.png"]);
    assert!(home.run(&["models", "list"]).ok().stdout.contains("local/ocr"));

    fs::write(home.folder().join("published/v6_det/inference.onnx"), "damaged").unwrap();
    home.run(&command(&["a.png"])).fails(1, &["inference.onnx cannot be used"]);
    use_folder(&home, "published/v6_rec");
    home.run(&command(&["a.png"])).fails(1, &["holds no .onnx file with \"det\""]);
    assert!(home.run(&["doctor"]).fails(1, &[]).stdout.contains("holds no .onnx file"));
}

#[test]
fn the_weights_are_asked_for_once_at_the_first_scan_and_tesseract_stands_in() {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let (home, _services) = home_with_reader();
    let cache = home.folder().join("cache");
    let hub = format!("http://{}", listener.local_addr().unwrap());
    let home =
        home.with_variable("HF_ENDPOINT", hub).with_variable("HF_HUB_CACHE", cache).with_variable("HF_HUB_OFFLINE", "");
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            sender.send(Vec::from_iter(head).remove(0)).unwrap();
            stream.write_all(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\nconnection: close\r\n\r\n").unwrap();
        }
    });
    make(&home, &["bomb.png"]);
    home.file("photo.heic", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic");
    home.file("damaged.jpg", b"\xff\xd8\xff\xe0 and no more");
    home.file("order.pdf", super::order_pdf(""));
    let causes = ["over the limit of 120 million", "HEIC", "is damaged", "3 of 4"];
    home.run(&command(&["bomb.png", "photo.heic", "damaged.jpg", "order.pdf"])).fails(1, &causes);
    assert!(requests.try_recv().is_err());

    assert_receipts(&home, "tesseract", &["a.png", "a.bmp", "a.tiff"]);
    let [request] = &Vec::from_iter(requests.try_iter())[..] else { panic!("it should have asked once") };
    assert!(request.contains("/PaddlePaddle/PP-OCRv6_small_det_onnx/resolve/"), "{request}");

    let said = home.run(&command(&["a.png", "a.bmp"])).ok().stderr;
    assert!(said.matches("Tesseract reads the scans").count() == 1 && said.contains("404"), "{said}");

    let home = home.with_variable("PATH", "");
    home.run(&command(&["a.png"])).fails(1, &["a.png", "Install Tesseract", "local/ocr", "404"]);
}

#[test]
fn a_collection_reads_its_scans_once_there_is_ocr() {
    let home = Home::new();
    home.file("scans/.keep", "");
    make(&home, &["a.png"]);
    fs::rename(home.folder().join("a.png"), home.folder().join("scans/a.png")).unwrap();
    fs::copy(tests_path("fixtures/pdf/scans.pdf"), home.folder().join("scans/b.pdf")).unwrap();
    use_folder(&home, "no-weights");
    home.run(&["collection", "add", "scans", "--folder", "scans", "--field", "total:number"]).ok();
    let update = || {
        let report = home.run(&["collection", "update", "scans", "--json"]).ok().json();
        json!([report["added"], report["reread"]])
    };
    let table = || home.run(&["collection", "export", "scans", "--values"]).ok().stdout;
    assert_eq!([update(), update()], [json!([2, 0]), json!([0, 0])]);
    assert!(table().contains("it needs OCR"), "{}", table());
    use_engine(&home, "tesseract");
    assert_eq!([update(), update()], [json!([0, 2]), json!([0, 0])]);
    assert!(table().contains("a.png,86.95,ok"), "{}", table());
}

#[cfg(target_os = "linux")]
#[test]
fn a_scan_ends_when_readback_is_killed() {
    let home = Home::new();
    let noted = home.folder().join("processes");
    let slow = format!(
        "#!/bin/sh\n[ $1 = --list-langs ] && printf 'Languages:\\neng\\n' && exit\necho $$ $PPID >{}\nexec /bin/sleep 300",
        noted.display()
    );
    fs::set_permissions(home.file("bin/tesseract", slow), fs::Permissions::from_mode(0o755)).unwrap();
    let path = home.folder().join("bin");
    let home = home.with_variable("PATH", path);
    use_engine(&home, "tesseract");
    make(&home, &["a.png"]);

    let mut readback = home.spawn(&command(&["a.png"]), "");
    let processes = eventually("the scan", || fs::read_to_string(&noted).ok().filter(|ids| ids.ends_with('\n')));
    readback.kill().and_then(|()| readback.wait()).unwrap();
    for id in processes.split_whitespace() {
        let is_running = || fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|state| !state.contains(") Z "));
        eventually("its processes to end", || (!is_running()).then_some(()));
    }
}
