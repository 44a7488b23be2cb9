//! A table's cells and rows are reviewed by their ids, and the table counts once it is whole.

use readback_testkit::Home;
use serde_json::{Value, json};

/// One amount cannot be read, so the rows do not reach the subtotal.
const INVOICE: &str = "# Invoice 1042

| Description | Quantity | Unit price | Amount |
|---|---|---|---|
| Oak shelf | 2 | 90.00 | 180.00 |
| =Brass hooks | 4 | 4.50 | l8.OO |
| Fitting | 1 | 230.00 | 230.00 |
| Subtotal | | | 428.00 |
";

fn columns() -> Value {
    json!({"description": "text", "quantity": "number", "amount": "number"})
}

fn read(home: &Home, file: &str, columns: Value, flags: &[&str]) -> Value {
    home.file("asked.json", json!({"lines": {"type": "table", "columns": columns}}).to_string());
    home.run(&[&["extract", file, "--fields", "asked.json", "--json"], flags].concat()).ok().json()
}

fn with_invoice() -> (Home, Value) {
    let home = Home::new();
    home.file("invoice.md", INVOICE);
    let line = read(&home, "invoice.md", columns(), &[]);
    (home, line)
}

#[track_caller]
fn review(home: &Home, arguments: &[&str]) -> Value {
    home.run(&[&["review", "--json"], arguments].concat()).ok().json()
}

fn cell<'a>(line: &'a Value, row: usize, column: &str) -> &'a str {
    line["fields"]["lines"]["rows"][row][column]["id"].as_str().unwrap()
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().map_or(Value::Null, |rows| rows.iter().map(|row| row[name].clone()).collect())
}

fn amounts(home: &Home) -> Value {
    column(&read(home, "invoice.md", columns(), &[])["values"]["lines"], "amount")
}

#[test]
fn a_table_counts_once_its_doubts_are_decided_and_its_checks_hold_and_that_lasts() {
    let (home, line) = with_invoice();
    assert_eq!(line["values"]["lines"], Value::Null);
    assert_eq!(column(&line["uncertain"]["lines"]["guess"], "quantity"), json!([2, 4, 1]));
    assert_eq!(review(&home, &["list"])[0]["guess"], line["uncertain"]["lines"]["guess"]);
    let doubtful = cell(&line, 1, "amount");
    home.run(&["review", "correct", doubtful, "plenty"]).fails(2, &["not a number"]);

    assert_eq!(review(&home, &["correct", doubtful, "17"])["table"]["counts"], false);
    let again = read(&home, "invoice.md", columns(), &[]);
    let problem = again["uncertain"]["lines"]["problem"].as_str().unwrap();
    assert!(problem.contains("rows add up to 427.00, and the subtotal is 428.00"), "{problem}");

    assert_eq!(review(&home, &["correct", cell(&again, 1, "amount"), "18"])["table"]["counts"], true);
    assert_eq!((amounts(&home), review(&home, &["list"])), (json!([180, 18, 230]), json!([])));
    review(&home, &["correct", cell(&line, 0, "description"), "Oak shelves"]);

    let reordered = json!({"amount": "number", "description": "text", "quantity": "number"});
    let mut wider = reordered.clone();
    wider["unit_price"] = json!("number");
    for (columns, flags) in [(reordered, &["--locale", "de-DE", "--reference-date", "2030-01-01"][..]), (wider, &[])] {
        let rows = read(&home, "invoice.md", columns.clone(), flags)["values"]["lines"].take();
        assert_eq!((column(&rows, "amount"), &rows[0]["description"]), (json!([180, 18, 230]), &json!("Oak shelves")));
        assert!(rows[1].as_object().unwrap().keys().eq(columns.as_object().unwrap().keys()));
        assert!(rows[1].as_object().unwrap().values().all(|value| !value.is_null()));
    }
    assert_eq!(review(&home, &["list"]), json!([]));

    // The cell goes back to 17, and the later correction of another cell stays.
    assert_eq!(review(&home, &["undo", doubtful])["value"], 17);
    let reopened = review(&home, &["show", line["fields"]["lines"]["id"].as_str().unwrap()]);
    assert_eq!(reopened["table"]["counts"], false);
    assert_eq!(reopened["rows"][0]["cells"]["description"]["guess"], "Oak shelves");
    assert_eq!(review(&home, &["list"]).as_array().unwrap().len(), 1);
}

#[test]
fn rows_are_removed_and_added_and_a_table_is_confirmed_corrected_or_marked_absent_as_a_whole() {
    let (home, line) = with_invoice();
    let table = line["fields"]["lines"]["id"].as_str().unwrap();
    let row = |index: usize| review(&home, &["show", table])["rows"][index]["id"].as_str().unwrap().to_owned();
    review(&home, &["reject", &row(1)]);
    assert_eq!(amounts(&home), Value::Null);
    review(&home, &["accept", table]);
    assert_eq!(amounts(&home), json!([180, 230]));
    review(&home, &["undo", table]);

    let added = review(&home, &["add-row", &row(0)])["id"].as_str().unwrap().to_owned();
    for (column, value) in ["Hooks", "4", "18"].into_iter().enumerate() {
        assert_eq!(amounts(&home), Value::Null);
        review(&home, &["correct", &format!("{added}.{column}"), value]);
    }
    assert_eq!(amounts(&home), json!([180, 18, 230]));

    home.run(&["review", "correct", table, "428"]).fails(2, &["JSON rows"]);
    review(&home, &["correct", table, r#"[{"description": "All", "amount": "428.00"}]"#]);
    assert_eq!(amounts(&home), json!([428]));
    review(&home, &["reject", table]);
    assert_eq!(read(&home, "invoice.md", columns(), &[])["fields"]["lines"]["status"], "absent");
    review(&home, &["undo", table]);
    assert_eq!(amounts(&home), json!([428]));
}

#[test]
fn correcting_a_rows_words_does_not_answer_a_check_of_its_figures() {
    let home = Home::new();
    home.file("bill.csv", "Description,Quantity,Unit price,Amount\nShelf,3,90.00,180.00\nHooks,4,4.50,18.00\n");
    let opening = "Date,Description,Amount,Balance\n2026-03-01,Opening balance,,100.00\n";
    home.file(
        "bank.csv",
        format!("{opening}2026-03-02,Bus,-5.50,90.00\n2026-03-04,Books,-10.00,80.00\n2026-03-05,Tea,-2.00,78.00\n"),
    );
    let statement = json!({"description": "text", "amount": "number", "balance": "number"});
    for (file, columns) in [("bill.csv", columns()), ("bank.csv", statement)] {
        let line = read(&home, file, columns, &[]);
        assert_eq!(
            review(&home, &["correct", cell(&line, 0, "description"), "Other"])["table"]["counts"],
            false,
            "{file}"
        );
    }
}

#[test]
fn a_removed_row_comes_back_with_undo_after_another_edit() {
    let (home, line) = with_invoice();
    let shown = review(&home, &["show", line["fields"]["lines"]["id"].as_str().unwrap()]);
    let last = shown["rows"][2]["id"].as_str().unwrap();
    review(&home, &["reject", last]);
    assert_eq!(review(&home, &["correct", cell(&line, 1, "amount"), "18"])["table"]["counts"], false);
    review(&home, &["undo", last]);
    assert_eq!(amounts(&home), json!([180, 18, 230]));
}

#[test]
fn a_reviewed_table_reaches_a_replay_and_the_exports_with_a_line_for_each_item() {
    let home = Home::new();
    home.file("in/invoice.md", INVOICE);
    let fields = json!({"number": "integer", "lines": {"type": "table", "columns": columns()}});
    let script = format!(
        "const {{ values }} = await extract(await tools.read({{ path: 'invoice.md' }}), {fields}, {{ label: 'invoice.md' }});
        return values.lines?.reduce((sum, row) => sum + row.amount, 0) ?? 'withheld'"
    );
    let report = home.script(&script, &["--workspace", "in"]);
    let run = report["run"].as_str().unwrap();
    assert_eq!(report["value"], "withheld");
    let items = || home.run(&["export", run, "--table", "lines"]).ok().stdout;
    assert_eq!(items(), "id,row,description,quantity,amount\n");

    let table = review(&home, &["list", "--field", "lines"])[0]["id"].take();
    let shown = review(&home, &["show", table.as_str().unwrap()]);
    review(&home, &["correct", shown["rows"][1]["cells"]["amount"]["id"].as_str().unwrap(), "18"]);
    assert_eq!(home.run(&["replay", run, "--json"]).ok().json()["value"], 428);

    let expected = "id,row,description,quantity,amount
invoice.md,1,Oak shelf,2,180
invoice.md,2,'=Brass hooks,4,18
invoice.md,3,Fitting,1,230
";
    assert_eq!(items(), expected);
    let saved = |name: &str| std::fs::read_to_string(home.folder().join(name)).unwrap();
    home.file("out.lines.csv", "my own");
    for _ in 0..2 {
        assert!(home.run(&["export", run, "--output", "out.csv"]).ok().stderr.contains("out.lines-2.csv"));
    }
    assert_eq!([saved("out.lines.csv"), saved("out.lines-2.csv")], ["my own", expected]);
    assert!(saved("out.csv").contains(",3 rows,"));
    assert_eq!(home.run(&["export", run, "--format", "jsonl"]).ok().json()["lines"][1]["amount"], 18);

    home.run(&["export", run, "--output", "out.xlsx"]).ok();
    let mut workbook = zip::ZipArchive::new(std::fs::File::open(home.folder().join("out.xlsx")).unwrap()).unwrap();
    let mut part = |name| std::io::read_to_string(workbook.by_name(name).unwrap()).unwrap();
    assert!(part("xl/workbook.xml").contains(r#"<sheet name="lines" sheetId="2""#));
    let sheet = part("xl/worksheets/sheet2.xml");
    assert!(sheet.contains(r#"<c r="E3"><v>18</v>"#) && !sheet.contains("<f>"), "{sheet}");
}
