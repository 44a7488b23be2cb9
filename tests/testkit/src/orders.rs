//! A folder of order notes, and a stand-in reader that is in doubt about some of their fields.

use serde_json::{Value, json};

use crate::{Home, Services};

pub struct Orders {
    pub home: Home,
    pub services: Services,
}

impl Orders {
    pub const FIELDS: &str = r#"{"total": "number", "due": "date", "carrier": "text"}"#;
    /// Adds up the totals of the four notes, and stores the sum.
    pub const SUM: &str = r#"let sum = 0;
const rows = [];
for (const name of ["a.txt", "b.txt", "c.txt", "d.txt"]) {
  const note = await tools.read({ path: name });
  const { values } = await extract(note, { total: "number", due: "date", carrier: "text" }, { label: name });
  sum += values.total ?? 0;
  rows.push({ name, total: values.total });
}
store("sum", sum);
return rows;"#;

    /// Open, in this order: the total and carrier of `a.txt`, the total of `b.txt` and the carrier of `c.txt`.
    /// Those three differ in layout. In `d.txt` the reader accepts the day of issue as the day due.
    pub fn new(more_notes: Value) -> Self {
        let mut notes = json!({
            "A-1": {"total": [42.1, 0.55], "due": ["2026-03-01", 0.97], "carrier": ["UPS", 0.62]},
            "B-2": {"total": [18, 0.95], "carrier": ["DHL", 0.93]},
            "C-3": {"total": [1200, 0.9], "carrier": ["ヤマト運輸", 0.75]},
            "D-4": {"total": [7, 0.99], "due": ["2026-05-03", 0.95], "carrier": ["=SUM(A1:A9)", 0.9]},
        });
        notes.as_object_mut().unwrap().extend(more_notes.as_object().unwrap().clone());
        let services = Services::start(json!({ "notes": notes }));
        let home = Home::new().with_services(&services);
        home.file("orders/a.txt", "🧾 Order A-1 👍🏽\r\n\r\n🧾 Total 42.10\r\nDue 1 March 2026\r\nCarrier: UPS\r\n");
        home.file("orders/b.txt", "Order B-2\nTotal: 18.00\nCarrier: DHL\n\nTotal: 81.00\n\nWeb shop: paid online\n");
        home.file("orders/c.txt", "注文 C-3\n配送会社はヤマト運輸です\nTotal 1200\n");
        home.file(
            "orders/d.txt",
            "Order D-4\nIssued 3 May 2026. Pay by 2 June 2026.\nTotal 7.00\nCarrier: =SUM(A1:A9)\n",
        );
        home.file("fields.json", Self::FIELDS);
        home.set("settings.json", &["defaultExtractor"], Services::CLAIRIC.into());
        home.set("settings.json", &["defaultClassifier"], Services::JEV.into());
        home.set("settings.json", &["allowHostedPaths"], json!([home.folder().canonicalize().unwrap()]));
        Self { home, services }
    }

    /// The lines of `extract --json`.
    #[track_caller]
    pub fn extract(&self, path: &str) -> Vec<Value> {
        self.home.run(&["extract", path, "--fields", "fields.json", "--json"]).lines()
    }

    /// Runs [`Self::SUM`], and gives the run's id.
    #[track_caller]
    pub fn sum(&self) -> String {
        let report = self.home.script(Self::SUM, &["--workspace", "orders"]);
        assert_eq!(report["ok"], true, "{report}");
        report["run"].as_str().unwrap().into()
    }

    /// What `review list` gives.
    #[track_caller]
    pub fn open(&self) -> Vec<Value> {
        serde_json::from_value(self.home.run(&["review", "list", "--json"]).ok().json()).unwrap()
    }

    #[track_caller]
    pub fn last_run(&self) -> String {
        self.home.run(&["runs", "--json"]).ok().json()[0]["id"].as_str().unwrap().into()
    }
}
