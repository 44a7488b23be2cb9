//! `local/extractor`.

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

/// The result of `extract` for each text.
fn read(texts: &[&str], fields: Value) -> Vec<Value> {
    let options = json!({"referenceDate": "2026-10-24"});
    let code = format!("return Promise.all({}.map((text) => extract(text, {fields}, {options})))", json!(texts));
    serde_json::from_value(Home::new().value(&code)).unwrap()
}

#[test]
fn the_real_filesystem_server_feeds_the_real_extractor() {
    let home = Home::new();
    home.file("a.txt", "Order #B-1001 confirmed\nOrder total $42.10\nArrives Nov 2\nCarrier: maybe UPS");
    home.file("b.txt", "We charged you $18.50 in all for order 77120. DHL will deliver it on November 5.");
    let server = tests_path("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
    let entry = json!({"command": "node", "args": [server, home.folder()]});
    let code = r#"
        const fields = { order: "text", order_total: "number", delivery: "date", carrier: "text" };
        const read = (path) => tools.mcp__files__read_text_file({ path });
        return Promise.all(["a.txt", "b.txt"].map(async (path) => extract(await read(path), fields, { referenceDate: "2026-10-24" })));
    "#;
    let results = home.with_server("files", entry).value(code);

    assert_eq!(
        results[0]["values"],
        json!({"order": "B-1001", "order_total": 42.1, "delivery": "2026-11-02", "carrier": null})
    );
    assert_eq!(results[0]["uncertain"]["carrier"]["guess"], "UPS");
    assert_eq!(
        results[1]["values"],
        json!({"order": "77120", "order_total": 18.5, "delivery": "2026-11-05", "carrier": "DHL"})
    );
}

#[test]
fn a_value_of_the_right_type_is_not_taken_for_another_field() {
    let text = "Invoice 4471, issued on October 2. Postage was $4.95. Customer number 883120.";
    let fields = json!({"order_number": "text", "tracking_number": "text", "total": "number", "delivery": "date"});
    let values = json!({"order_number": null, "tracking_number": null, "total": null, "delivery": null});
    assert_eq!(read(&[text], fields)[0]["values"], values);
}

#[test]
fn labels_are_read_in_any_layout() {
    let texts = [
        "Carrier: Royal Mail\r\nTotal: 31.50\r\n",
        "**Courier:** Royal Mail (tracking to follow) | **Total:** 31.50",
        r#"{"carrier": "Royal Mail", "subtotal": 28, "total": 31.5}"#,
        "| Item | Carrier | Total |\n|---|---|---|\n| Tent | Royal Mail | 31.50 |",
        "Carrier:\nRoyal Mail\nTotal\n31.50",
    ];
    for (text, result) in texts.iter().zip(read(&texts, json!({"carrier": "text", "total": "number"}))) {
        assert_eq!(result["values"], json!({"carrier": "Royal Mail", "total": 31.5}), "{text}");
    }
}

#[test]
fn a_label_does_not_win_against_a_second_one_or_a_correction() {
    let texts = [
        "Delivery date: November 3\n\nDelivery date: November 10",
        "Delivery date: November 3\n\nSorry, that has been moved to November 10.",
    ];
    let results = read(&texts, json!({"delivery_date": "date"}));
    assert_eq!(results[0]["uncertain"]["delivery_date"]["reason"], "conflict");
    assert_ne!(results[1]["values"]["delivery_date"], "2026-11-03");
}

#[test]
fn finds_a_value_on_the_last_page_of_a_long_text() {
    let clause = |at| format!("Clause {at}. The keeper shall water bed {} and sweep the path beside it.\n", at % 40);
    let text = (1..1400).map(clause).collect::<String>() + "A deposit of $750 must be paid by December 4, 2026.";
    assert!(text.len() > 90_000);
    let result = &read(&[&text], json!({"deposit": "number", "due": "date"}))[0];
    assert_eq!(result["values"], json!({"deposit": 750, "due": "2026-12-04"}));
    assert!(result.get("truncated").is_none());
}

#[test]
fn a_field_is_not_absent_from_a_text_that_the_models_left_unread() {
    let text: String = (1..300).map(|at| format!("The keeper shall water bed {at} and sweep the path. ")).collect();
    let result = &read(&[&text], json!({"caterer": "text"}))[0];
    assert_eq!(result["values"], json!({"caterer": null}));
    assert!(result["uncertain"]["caterer"].is_object(), "{result}");
}

#[test]
fn a_blank_under_its_own_key_makes_a_field_absent() {
    let text = r#"{"opened": "2026-10-02", "updated": "2026-10-05", "due_date": null}"#;
    let result = &read(&[text], json!({"due_date": "date"}))[0];
    assert_eq!((&result["values"]["due_date"], &result["uncertain"]["due_date"]), (&Value::Null, &Value::Null));
}

#[test]
fn a_sum_that_is_called_something_else_is_not_the_total() {
    let texts = [
        "ITEMS : 1\nTOTAL INCL . GST@6% RM 2.70\nCASH RM 10.00",
        r#"{"error": {"code": 404, "message": "Order 5512 not found"}, "total": 0}"#,
    ];
    let results = read(&texts, json!({"total": "number"}));
    assert_ne!(results[0]["values"]["total"], 10);
    assert_eq!(results[1]["values"]["total"], Value::Null);
}

#[test]
fn a_description_can_give_the_label_in_brackets() {
    let text = "Contrato  88120455\nCUPS  ES0021000004744848\nContador  55120";
    let fields = json!({"point": {"type": "text", "description": "The supply point code (CUPS), as printed."}});
    assert_eq!(read(&[text], fields)[0]["values"], json!({"point": "ES0021000004744848"}));
}

#[test]
fn a_value_of_another_record_is_not_accepted() {
    let texts =
        ["| SKU | Warehouse |\n|---|---|\n| SK-1003 | North |\n| SK-100 | South |", "SKU: SK-1003\nWarehouse: North"];
    let results = read(&texts, json!({"warehouse": {"type": "text", "description": "The warehouse of SKU SK-100"}}));
    assert_eq!(
        [&results[0]["values"]["warehouse"], &results[1]["values"]["warehouse"]],
        [&json!("South"), &Value::Null]
    );
}

#[test]
fn a_currency_with_no_label_goes_to_review() {
    let result = &read(&["Invoice 4471\nTotal  EUR 31.50"], json!({"currency": "text"}))[0];
    assert_eq!(result["uncertain"]["currency"]["guess"], "EUR");
}

#[test]
fn the_only_name_in_a_mail_is_not_taken_for_its_carrier() {
    let text =
        "From: Quarry Lane Paper <help@quarry.example>\nSubject: On back order\n\nThe notebooks are out of stock.";
    assert_eq!(read(&[text], json!({"carrier": "text"}))[0]["values"], json!({"carrier": null}));
}

#[test]
fn a_question_about_an_invoice_does_not_ask_for_its_number() {
    let text = "Blue Heron Print Ltd\nINVOICE INV-1000\n\nDesign work    $1,610.15\nTotal          $1,610.15";
    let fields = json!({"vendor": {"type": "text", "description": "Who sent the invoice"}});
    assert_eq!(read(&[text], fields)[0]["values"], json!({"vendor": "Blue Heron Print Ltd"}));
}

#[test]
fn a_short_message_is_read_by_the_part_that_each_value_plays() {
    let texts = ["I need a flight from Denver to Atlanta.", "Your lamp was dispatched yesterday."];
    let results = read(&texts, json!({"origin": "text", "destination": "text", "delivery_date": "date"}));
    assert_eq!(results[0]["values"], json!({"origin": "Denver", "destination": "Atlanta", "delivery_date": null}));
    assert_eq!(results[1]["values"], json!({"origin": null, "destination": null, "delivery_date": null}));
}

/// The inputs are model-written and model-labelled. With `mayReview`, a doubt passes too.
#[test]
fn an_awkward_input_is_read_rightly_or_goes_to_review() {
    let set = tests_path("fixtures/inputs/inputs.jsonl");
    let rows = std::fs::read_to_string(&set).unwrap();
    let rows: Vec<Value> = rows.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let report = Home::new().run(&["eval", set.to_str().unwrap(), "--json"]).ok().json();
    let score = &report["readers"][0];
    assert_eq!((&report["rows"], &score["failed"]), (&json!(rows.len()), &json!(0)), "{}", score["error"]);

    let may_review = |miss: &Value| rows.iter().any(|row| row["id"] == miss["id"] && row["mayReview"] == true);
    let is_fault = |miss: &&Value| miss["accepted"] == true || miss["lost"] == true || !may_review(miss);
    assert_eq!(Vec::from_iter(score["misses"].as_array().unwrap().iter().filter(is_fault)), [&Value::Null; 0]);
}

#[test]
fn labels_are_known_in_seven_languages_with_no_model() {
    let texts = [
        "Customer no.  51208\nInvoice no.  77310\nNet total  410.00\nVAT 19%  77.90\nAmount due  487.90",
        "Kundennr.  51208\nRechnungsnr.  77310\nNettobetrag  410,00\nMwSt. 19%  77,90\nRechnungsbetrag  487,90",
        "N° client  51208\nN° de facture  77310\nTotal HT  410,00\nTVA 19%  77,90\nTotal TTC  487,90",
        "Klantnummer  51208\nFactuurnummer  77310\nTotaal excl. btw  410,00\nBtw 19%  77,90\nTotaal te betalen  487,90",
        "Nº cliente  51208\nNº factura  77310\nBase imponible  410,00\nIVA 19%  77,90\nTotal factura  487,90",
        "Codice cliente  51208\nNumero fattura  77310\nImponibile  410,00\nIVA 19%  77,90\nTotale fattura  487,90",
        "N.º cliente  51208\nFatura n.º  77310\nTotal sem IVA  410,00\nIVA 19%  77,90\nTotal a pagar  487,90",
    ];
    let home = Home::new();
    let empty = home.folder().join("no-models");
    let home = home.with_variable("HF_HUB_CACHE", empty).with_variable("HF_HUB_OFFLINE", "1");
    let fields = json!({"invoice_number": "text", "tax": "number", "total": "number"});
    let results = home.value(&format!("return Promise.all({}.map((text) => extract(text, {fields})))", json!(texts)));
    for (text, result) in texts.iter().zip(results.as_array().unwrap()) {
        assert_eq!(result["values"], json!({"invoice_number": "77310", "tax": 77.9, "total": 487.9}), "{text}");
    }
}
