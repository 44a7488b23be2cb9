use super::*;

fn assert_each(cases: &[(&str, &str)]) {
    for (markup, expected) in cases {
        assert_eq!(read("a.html", *markup), *expected, "{markup}");
    }
}

#[test]
fn a_page_gives_its_words_with_no_value_cut_or_joined() {
    assert_each(&[
        ("<title>t</title><style>p { x: 1 }</style><script>if (a<b) '<p>'</script><!-- 5 -->Hi", "Hi"),
        (
            "<p>Total\n  <b>$42</b>.10 &amp; 19,90&nbsp;&euro;<br>7 items<div>1</div>2",
            "Total $42.10 & 19,90\u{a0}€\n7 items\n\n1\n2",
        ),
        ("<s>50</s> $42<sup>99</sup> 2<sup>nd</sup>", "5\u{336}0\u{336} $42⁹⁹ 2nd"),
        ("<div style='display: none'>$0<div>$1</div>$2</div><template>$3</template><span hidden>$4</span>$5", "$5"),
        ("<ul><li>red<li>blue</ul><pre>a\n  b</pre><img alt=Lamp>", "• red\n• blue\n\na\n  b\n\nLamp"),
        ("Qty <input value=3><input type=hidden value=9><select><option>S<option selected>M</select>", "Qty 3 M"),
    ]);
}

#[test]
fn a_style_sheet_counts_as_an_inline_style_does() {
    for (sheet, expected) in [
        (".a { display: none }", "2"),
        ("<!-- /* old */ p > span:first-child, q::before { color: red; DISPLAY : NONE } -->", "2"),
        (".a { text-decoration: red line-through }", "1\u{336} 2"),
        ("#x { display: inline } p .a.b { display: none }", "1 2"),
        (".a { display: none !important } #x { display: inline }", "2"),
        (".a { display: none } .b { display: inline }", "1 2"),
        ("@media print { .a { display: none } } @media (max-width: 600px) { .a { display: none } }", "1 2"),
        ("@import 'x'; @media only screen and (min-width: 40em) { .a { display: none } }", "2"),
        ("p { visibility: hidden } .a { visibility: visible }", "1"),
        ("p { font-size: 0 } .a { font: 12px serif }", "1"),
        (".a { max-height: 0; overflow: hidden } .a:hover { max-height: none }", "2"),
    ] {
        assert_eq!(
            read("a.html", format!("<style>{sheet}</style><p><span id=x class='a b'>1</span> 2")),
            expected,
            "{sheet}"
        );
    }
    let page =
        document("a.html", "<style>.old{text-decoration:line-through}</style>Total: <b class=old>$59</b> $42").unwrap();
    assert_eq!(regions(&page), [(RegionKind::Struck, &*struck("$59"))]);
}

#[test]
fn a_row_is_on_one_line_unless_its_table_only_lays_out_the_page() {
    assert_each(&[
        ("<table><tr><th>Qty<th>Price<td><tr><td>100<td>&nbsp;<td>119,90</table>7", "Qty  Price\n100  119,90\n7"),
        ("<table><tr><td><p>Total</p><td><table><tr><td><p>$5</table></table>", "Total  $5"),
        ("<table><tr><td>Lamp<br>blue<td>2<td>$5</table>", "Lamp blue  2  $5"),
        ("<table><tr><td>Net<br>Tax<td>$5<br>$1</table>", "Net  $5\nTax  $1"),
        ("<table><tr><td>Ship to<br>Jo<td>Order<br>A-1</table>", "Ship to\nJo\nOrder\nA-1"),
        ("<table><tr><td>Menu<td><table><tr><td>Net<td>5<tr><td>Tax<td>1</table></table>", "Menu\nNet  5\nTax  1"),
        ("<table><tr><th>From<th>To<tr><td>Jo<br>Leeds<td>Al<br>York</table>", "From  To\nJo Leeds  Al York"),
        (
            "<div style=display:grid><span>2</span><span>119,90</span></div>3<b style=float:right>5</b>",
            "2\n119,90\n3  5",
        ),
        ("<div style=display:flex><span>2</span><span>119,90</span></div>", "2  119,90"),
    ]);
}

#[test]
fn a_declared_charset_is_used_unless_the_bytes_are_utf8() {
    let page = "<meta charset=iso-8859-15><p>5 €";
    assert_eq!(read("a.htm", encoding_rs::ISO_8859_15.encode(page).0), "5 €");
    assert_eq!(read("a.htm", page), "5 €");
}

#[test]
fn no_jumble_of_tags_loses_a_word() {
    let tags = ["table", "tr", "td", "th", "p", "br", "div", "pre", "b", "img"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut piece = |number| match random.u8(..3) {
            0 => format!("<{}>", random.choice(tags).unwrap()),
            1 => format!("</{}>", random.choice(tags).unwrap()),
            _ => format!(" é{number:02} "),
        };
        let pieces = Vec::from_iter((0..60).map(&mut piece));
        let words = Vec::from_iter(pieces.iter().filter(|piece| !piece.starts_with('<')).map(|word| word.trim()));
        let text = read("a.html", pieces.concat());
        let mut found = Vec::from_iter(text.split_whitespace());
        found.sort_unstable();
        assert_eq!(found, words);
    }
}

#[test]
fn deep_nesting_is_read_or_refused_and_never_overflows_the_stack() {
    let nested = |depth| "<table><tr><td><div>".repeat(depth) + "42";
    assert_eq!(read("deep.html", nested(390)), "42");
    assert!(refusal("deep.html", nested(20_000)).contains("nested over"));
    assert_eq!(read("deep.html", format!("<style>{}</style>42", "@media all{a:not(".repeat(20_000))), "42");
}

#[test]
fn words_are_left_out_only_where_they_surely_blend_in() {
    assert_each(&[
        ("<p style='color:#FFF'>1</p>2", "2"),
        ("<style>p { background: rgb(0, 0, 9) } b { color: black }</style><p><b>1</b></p>2", "2"),
        ("<table bgcolor=navy><tr><td><font color=white>1</font></table><font color=white>2</font>", "1"),
        ("<p style='position:absolute;left:-9999px'>1</p>2", "2"),
        ("<p style='color:#fff;background:url(a.png);background-color:#fff'>1", "1"),
        ("<p style='color:#fff;background:var(--brand)'>1", "1"),
        ("<img src=a.png><p style='color:#fff;position:absolute'>1", "1"),
        ("<link rel=stylesheet href=a.css><p class=dark style='color:#fff'>1", "1"),
        ("<p style='color:#fff'><a href=a>1</a>", "1"),
    ]);
}
