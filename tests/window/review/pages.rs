//! Review on a PDF's own pages.

use readback_testkit::Orders;
use readback_testkit::pdf::{draw, pdf};
use serde_json::{Value, json};

use crate::harness::Window;

/// Forty pages. The total is at the foot of the second, and the carrier on the thirtieth.
fn long_order() -> String {
    let page = |number: usize| match number {
        2 => draw(&[
            (50, 740, "Order E-5"),
            (50, 120, "Deposit"),
            (300, 120, "15.00"),
            (50, 100, "Total"),
            (300, 100, "88.20"),
        ]),
        30 => draw(&[(50, 400, "Carrier: Zephyr"), (50, 380, "Collected by Night Owl Freight on request")]),
        _ => draw(&[(50, 740, &format!("Terms, sheet {number}"))]),
    };
    let pages = Vec::from_iter((1..=40).map(page));
    pdf(&Vec::from_iter(pages.iter().map(|page| ("", page.as_str()))))
}

fn orders() -> Orders {
    Orders::new(json!({"E-5": {"total": [88.2, 0.5], "carrier": ["Zephyr", 0.5]}}))
}

impl Window {
    /// Waits until the amber box is in view on this page's picture, with ink under it.
    async fn wait_for_box_on_page(&self, number: usize) {
        self.wait_until(&format!(
            "(() => {{
                const mark = document.querySelector('.page-sheet mark[data-kind=current]');
                const picture = mark.parentElement.querySelector('img');
                const [box, page, view] = [mark, picture, mark.closest('.page-view')].map((one) => one.getBoundingClientRect());
                const canvas = new OffscreenCanvas(box.width, box.height).getContext('2d');
                canvas.drawImage(picture, page.left - box.left, page.top - box.top, page.width, page.height);
                const hasInk = canvas.getImageData(0, 0, box.width, box.height).data.some((level, at) => at % 4 === 0 && level < 128);
                const isInView = box.top > view.top && box.bottom < view.bottom && box.left > view.left && box.right < view.right;
                return picture.alt === 'Page {number}' && picture.complete && isInView && hasInk;
            }})()"
        ))
        .await;
    }

    /// Where a point of the 600 by 800 page with the amber box is in the window.
    async fn on_page(&self, x: u32, y: u32) -> [i64; 2] {
        let body =
            "const page = document.querySelector('mark[data-kind=current]').parentElement.getBoundingClientRect();
            return [page.left + page.width * args[0] / 600, page.bottom - page.height * args[1] / 800].map(Math.round)";
        serde_json::from_value(self.run(body, json!([x, y])).await).unwrap()
    }

    async fn wait_for_draft(&self, text: &str) {
        self.wait_until(&format!("document.querySelector('.correction input').value === {}", json!(text))).await;
    }
}

#[tokio::test]
async fn a_pdf_is_reviewed_on_its_pages_after_the_file_has_gone() {
    let orders = orders();
    let file = orders.home.file("long.pdf", long_order());
    orders.extract("long.pdf");
    std::fs::remove_file(file).unwrap();
    let window = Window::open(&orders.home.path()).await;
    window.go_to("Review").await;

    window.wait_for_box_on_page(2).await;
    window.check_appearance("review-page").await;
    for _ in 0..3 {
        window.press("=").await;
    }
    window
        .wait_until("document.querySelector('mark[data-kind=current]').parentElement.firstChild.naturalWidth > 2000")
        .await;
    window.wait_for_box_on_page(2).await;
    window.screenshot("review-page-zoomed").await;
    window.press("0").await;
    window.wait_for_box_on_page(2).await;

    let deposit = window.on_page(310, 124).await;
    window.drag(deposit, deposit).await;
    window.wait_for_draft("15.00").await;
    window.press("enter").await;

    window.wait_for_box_on_page(30).await;
    window.wait_for("Page 30 of 40").await;
    window.press("p").await;
    window.wait_for_highlight("carrier", "Zephyr").await;
    window.press("p").await;
    window.wait_for_box_on_page(30).await;
    window.drag(window.on_page(125, 384).await, window.on_page(200, 384).await).await;
    window.wait_for_draft("Night Owl Freight").await;
    window.check_appearance("review-page-selected").await;

    for (key, page) in [("pagedown", 31), ("end", 40), ("home", 1), ("pagedown", 2), ("pageup", 1)] {
        window.press(key).await;
        window.wait_for(&format!("Page {page} of 40")).await;
        window.wait_for_css(&format!("img[alt='Page {page}']")).await;
    }
    assert!(window.texts(".page-sheet").await.len() < 5);
    window.press("enter").await;
    window.wait_for("Nothing to review").await;

    let row = orders.home.run(&["export", &orders.last_run(), "--format", "jsonl"]).ok().json();
    let quote = |name: &str| row["fields"][name]["quote"].clone();
    assert_eq!([row["total"].clone(), quote("total")], [json!(15), json!("15.00")]);
    assert_eq!([row["carrier"].clone(), quote("carrier")], ["Night Owl Freight"; 2].map(Value::from));
}

#[tokio::test]
async fn a_mail_shows_its_attachments_page_and_says_what_was_not_read() {
    let orders = orders();
    let attach = |name: &str, content: &str| {
        format!("--b\nContent-Type: application/pdf\nContent-Disposition: attachment; filename={name}\n\n{content}\n")
    };
    let attached = pdf(&[("", &draw(&[(50, 700, "Total"), (300, 700, "88.20")]))]);
    let parts = attach("cut.pdf", &attached[..40]) + &attach("order.pdf", &attached);
    let head = "Subject: Order E-5\nContent-Type: multipart/mixed; boundary=b";
    orders.home.file("order.eml", format!("{head}\n\n--b\n\nCarrier: Zephyr\n{parts}--b--\n"));
    orders.extract("order.eml");
    let window = Window::open(&orders.home.path()).await;
    window.go_to("Review").await;

    window.wait_for_box_on_page(1).await;
    window.wait_for("Not read: the attachment cut.pdf").await;
    window.press("a").await;
    window.wait_for("so the value may be there").await;
    window.check_appearance("review-unread").await;
    window.press("x").await;
    window.wait_for_highlight("carrier", "Zephyr").await;
}
