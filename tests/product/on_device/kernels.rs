//! The kernels of processors without AVX-512. A name that this processor lacks gives its best.

use readback_testkit::Home;
use serde_json::{Value, json};

fn read_with(kernels: &str) -> Value {
    let tone = json!({"type": "choice", "instructions": "How does the writer sound?",
                      "criteria": {"calm": "Neutral or friendly", "angry": "Annoyed or furious"}});
    Home::new().with_variable("READBACK_KERNELS", kernels).value(&format!(
        "const text = 'You handed my parcel to Purolator a month ago and I am STILL waiting. This is a disgrace.';
         const {{ values, uncertain }} = await extract(text, {{ carrier: 'text' }});
         const {{ tone }} = await classify(text, {{ tone: {tone} }});
         return [values.carrier ?? uncertain.carrier.guess, tone.probabilities.angry]"
    ))
}

#[test]
fn avx2_gives_the_answers_of_the_best_kernels() {
    let [best, narrow] = ["", "avx2"].map(read_with);
    let angry = |answers: &Value| answers[1].as_f64().unwrap();
    assert_eq!([&best[0], &narrow[0]], ["Purolator"; 2]);
    assert!(angry(&best) > 0.8 && (angry(&best) - angry(&narrow)).abs() < 0.05, "{best} {narrow}");
    // Its activations have seven bits, so other figures show that it ran.
    #[cfg(target_arch = "x86_64")]
    assert!(best != narrow || !is_x86_feature_detected!("avx512vnni"));
}
