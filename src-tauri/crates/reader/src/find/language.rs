//! Which language a text is in, where that is clear.

use whatlang::{Lang, Script};

use super::lexicon::lexicon;

const SAMPLE_BYTES: usize = 4096;
/// This many small English words make a text English prose.
const PROSE_WORDS: usize = 6;

lexicon!(
    ENGLISH = "the|and|of|is|are|was|were|you|your|for|with|this|that|to|it|its|we|our|have|has|from|be|at|by|on|not|\
    thank|thanks|please|said|will"
);
lexicon!(
    /// Common words that English lacks. Statistics alone take a receipt full of names for any language.
    FOREIGN: Lang = [
        ("der|das|und|ist|nicht|wir|ihre|ihr|für|mit|vom|bis|zum|wird|wurde|ein|eine|bitte|rechnung|betrag|summe|\
          lieferung|bestellung|uhr|fällig|gesamtbetrag", Lang::Deu),
        ("les|est|votre|vous|nous|pour|une|avec|sera|été|merci|facture|montant|livraison|commande|le|au|du", Lang::Fra),
        ("el|los|las|una|por|para|su|está|gracias|factura|pedido|fecha|importe|envío|entrega|del", Lang::Spa),
        ("il|che|della|di|è|sono|grazie|fattura|ordine|totale|consegna|importo", Lang::Ita),
        ("não|você|uma|seu|sua|foi|obrigado|fatura|será|em", Lang::Por),
        ("het|een|uw|voor|wordt|niet|bedankt|factuur|bedrag|totaal|bestelling", Lang::Nld),
        ("och|att|är|för|inte|og|ikke|til|på|faktura|beløb|belopp", Lang::Swe),
        ("się|jest|nie|dla|oraz|kwota|zamówienie", Lang::Pol),
    ]
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    EnglishProse,
    Foreign(Lang),
    /// Too few words to tell.
    Unclear,
}

impl Language {
    pub fn of(text: &str) -> Self {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let english = ENGLISH.all(sample).count();
        let foreign: Vec<Lang> = FOREIGN.all(sample).map(|(_, language)| language).collect();
        if english >= PROSE_WORDS && english > 2 * foreign.len() {
            return Self::EnglishProse;
        }
        let Some(detected) = whatlang::detect(sample) else { return Self::Unclear };
        let is_sure = detected.is_reliable() && detected.lang() != Lang::Eng;
        let lower_case_words = sample.split_whitespace().filter(|word| word.chars().all(char::is_lowercase)).count();
        let commonest = foreign.iter().max_by_key(|one| foreign.iter().filter(|other| other == one).count());
        match commonest {
            _ if detected.script() != Script::Latin => Self::Foreign(detected.lang()),
            Some(_) if foreign.len() >= 2 && foreign.len() > english && is_sure => Self::Foreign(detected.lang()),
            Some(language) if foreign.len() >= 2 && foreign.len() > 2 * english => Self::Foreign(*language),
            _ if is_sure && english == 0 && lower_case_words >= 6 => Self::Foreign(detected.lang()),
            _ => Self::Unclear,
        }
    }

    /// Whether its writers put the day before the month.
    pub fn is_day_first(self) -> bool {
        matches!(self, Self::Foreign(language) if !matches!(language, Lang::Cmn | Lang::Jpn | Lang::Kor | Lang::Hun | Lang::Tgl | Lang::Lit))
    }

    pub fn is_iberian(self) -> bool {
        matches!(self, Self::Foreign(Lang::Spa | Lang::Por | Lang::Cat))
    }

    pub fn number_words(self) -> text2num::Language {
        match self {
            Self::Foreign(Lang::Deu) => text2num::Language::german(),
            Self::Foreign(Lang::Fra) => text2num::Language::french(),
            Self::Foreign(Lang::Spa) => text2num::Language::spanish(),
            Self::Foreign(Lang::Ita) => text2num::Language::italian(),
            Self::Foreign(Lang::Por) => text2num::Language::portugese(),
            Self::Foreign(Lang::Nld) => text2num::Language::dutch(),
            Self::Foreign(Lang::Dan) => text2num::Language::danish(),
            _ => text2num::Language::english(),
        }
    }
}
