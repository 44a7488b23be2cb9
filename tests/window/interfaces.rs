//! The same work through each interface, with the on-device reader, at a usual size and at ten times that.
//! It wants release builds and an idle machine: `scripts/bench window`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use readback_testkit::Home;
use readback_testkit::pdf::{draw, pdf};
use serde_json::{Value, json};

use crate::harness::Window;

/// Files for the folder `in`, and what is asked of each.
struct Work {
    name: &'static str,
    usual_size: usize,
    files: fn(usize) -> Vec<(String, String)>,
    fields: Value,
    is_collected: bool,
}

fn invoice(number: usize) -> String {
    let (title, total) = (format!("Invoice number: INV-{}", 1000 + number), format!("{}.00", 30 + 2 * number));
    let (price, amount) = (format!("{number}.00"), format!("{}.00", 2 * number));
    let rows = [
        ["Description", "Quantity", "Unit price", "Amount"],
        ["Oak shelf", "2", &price, &amount],
        ["Wall bracket", "6", "5.00", "30.00"],
        ["", "", "Total", &total],
    ];
    let mut texts = vec![(50, 750, "Harrow Mills Ltd"), (50, 700, &title), (50, 685, "Invoice date: 14 March 2026")];
    for (row, y) in rows.iter().zip([620, 600, 580, 550]) {
        texts.extend(row.iter().zip([50, 250, 350, 470]).map(|(cell, x)| (x, y, *cell)));
    }
    pdf(&[("", &draw(&texts))])
}

fn invoices(count: usize) -> Vec<(String, String)> {
    (1..=count).map(|number| (format!("{number}.pdf"), invoice(number))).collect()
}

fn mails(count: usize) -> Vec<(String, String)> {
    let mail = |number| {
        format!(
            "From: orders@shop.example\nSubject: Your invoice\n\nHello,\n\nInvoice number: INV-{number}\n\
             Invoice date: 14 March 2026\nTotal: ${number}.50\n\nThank you for your order.\n"
        )
    };
    (1..=count).map(|number| (format!("{number}.eml"), mail(1000 + number))).collect()
}

fn long_table(rows: usize) -> Vec<(String, String)> {
    let rows = String::from_iter((0..rows).map(|row| format!("Part {row},2,{row}.50,{}.00\n", 2 * row + 1)));
    vec![("parts.csv".into(), format!("Description,Quantity,Unit price,Amount\n{rows}"))]
}

impl Work {
    fn all() -> [Self; 5] {
        let heads = json!({"invoice_number": "text", "invoice_date": "date", "total": "money"});
        let columns = json!({"description": "text", "quantity": "number", "unit_price": "number", "amount": "number"});
        let lines = json!({"lines": {"type": "table", "columns": columns}});
        let work = |name, usual_size, files, fields: &Value| Self {
            name,
            usual_size,
            files,
            fields: fields.clone(),
            is_collected: false,
        };
        [
            work("Three fields of PDFs", 50, invoices, &heads),
            work("Three fields of mails", 50, mails, &heads),
            work("Line items of PDFs", 50, invoices, &lines),
            work("Rows of one table", 1000, long_table, &lines),
            Self { is_collected: true, ..work("PDFs into a collection", 50, invoices, &heads) },
        ]
    }

    /// A home that has read nothing.
    fn home(&self, size: usize) -> Home {
        let home = Home::new();
        (self.files)(size).into_iter().for_each(|(name, content)| drop(home.file(&format!("in/{name}"), content)));
        home.file("fields.json", self.fields.to_string());
        home.run(&["runs"]).ok();
        home
    }

    /// It returns how many documents gave all their values.
    fn script(&self) -> String {
        let collection = if self.is_collected { ", collection: 'all'" } else { "" };
        format!(
            "const names = (await tools.ls({{ path: 'in' }})).split('\\n');
            const read = async (label) => extract(await tools.read({{ path: 'in/' + label }}), {}, {{ label{collection} }});
            const readings = await Promise.all(names.map(read));
            return 'whole: ' + readings.filter(({{ values }}) => !Object.values(values).includes(null)).length;",
            self.fields
        )
    }

    fn on_the_command_line(&self, home: &Home) -> u128 {
        let start = Instant::now();
        if self.is_collected {
            home.run(&["collection", "add", "all", "--folder", "in", "--fields", "fields.json"]).ok();
            home.run(&["collection", "update", "all"]).ok();
        } else {
            home.run(&["extract", "in", "--fields", "fields.json", "--json"]).ok();
        }
        start.elapsed().as_millis()
    }

    fn in_a_script(&self, home: &Home, wanted: &str) -> u128 {
        let start = Instant::now();
        assert_eq!(home.script(&self.script(), &["--workspace", "."])["value"], wanted);
        start.elapsed().as_millis()
    }

    /// From the call to its answer, on an open connection.
    fn through_mcp(&self, home: &Home, wanted: &str) -> u128 {
        let mut server = home.command(&["mcp", "serve", "--workspace", "."]).stdin(Stdio::piped()).spawn().unwrap();
        let (mut input, mut lines) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
        let mut ask = |id: u32, method: &str, params: Value| {
            writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).unwrap();
            lines.by_ref().map(Result::unwrap).find(|line| serde_json::from_str::<Value>(line).unwrap()["id"] == id)
        };
        let client = json!({"name": "bench", "version": "1"});
        ask(1, "initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        let start = Instant::now();
        let answer = ask(2, "tools/call", json!({"name": "codemode", "arguments": {"code": self.script()}})).unwrap();
        let ms = start.elapsed().as_millis();
        assert!(answer.contains(wanted), "{answer}");
        drop(input);
        server.wait().unwrap();
        ms
    }

    /// From the command to the run's end, with Results open on its table.
    async fn in_the_window(&self, home: &Home) -> u128 {
        let window = Window::open(&home.path()).await;
        let (folder, task) = (home.folder().join("in"), json!({"fields": self.fields}));
        let body = "const call = (name, params) => __TAURI_INTERNALS__.invoke('dispatch', { name, params });
            const show = (route) => (location.hash = encodeURIComponent(JSON.stringify({ screen: 'results', ...route })));
            const pause = (ms) => new Promise((done) => setTimeout(done, ms));
            const [folder, task, isCollected] = JSON.parse(args[0]);
            show({});
            await pause(1500);
            const start = performance.now();
            if (isCollected) {
                await call('create_collection', { name: 'all', definition: { task, folder } });
                show({ collection: 'all' });
                await call('update_collection', { name: 'all', again: false });
            } else {
                show({ run: (await call('start_batch', { request: { paths: [folder], task, options: {} } })).run });
                while ((await call('runs', { limit: 1 }))[0].status === 'running') await pause(25);
            }
            while (!document.querySelector('[role=gridcell] span')) await new Promise(requestAnimationFrame);
            return Math.round(performance.now() - start)";
        window.run(body, json!([json!([folder, task, self.is_collected]).to_string()])).await.as_u64().unwrap().into()
    }
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn each_feature_through_each_interface() {
    println!("In ms: window, command line, script, mcp serve");
    for work in Work::all() {
        for size in [work.usual_size, 10 * work.usual_size] {
            let wanted = format!("whole: {}", (work.files)(size).len());
            let times = [
                work.in_the_window(&work.home(size)).await,
                work.on_the_command_line(&work.home(size)),
                work.in_a_script(&work.home(size), &wanted),
                work.through_mcp(&work.home(size), &wanted),
            ];
            println!("{}, {size}: {times:?}", work.name);
        }
    }
}
