import type { Objection, ReviewField, Rule } from "@/api";

/** What each rule of the judge has against a guess. Its words are underlined in the source. */
export const RULES: Record<Rule, string> = {
  not_in_source: "It is only part of what is written there.",
  illegible: "A character may be misread.",
  struck: "It is struck out.",
  set_aside: "The underlined words make it an example, or call it off.",
  placeholder: "It looks like a blank to fill, or part of a code.",
  rough: "The underlined words make it an estimate or a limit.",
  questioned: "It stands in a question.",
  doubted: "The underlined words doubt or deny it.",
  alternative: "Another choice is offered beside it.",
  range_end: "It is one end of a range.",
  other_kind: "The underlined words suggest another kind of value than the field asks for.",
  other_scale: "It may be given in cents or in thousands.",
  unsettled: "Its format, unit or time zone is not settled.",
  leftover: "The underlined words beside it were not understood.",
  replaced: "The underlined words replace it, or mark it as an earlier value.",
  stated_otherwise: "The same label has another value, which is underlined.",
  rival_in_row: "Its row has another value, which is underlined.",
  newer_message: "It is in an older message, and a newer one may replace it.",
  disagreement: "The reader is also sure of the underlined value.",
  unparsed: "The words under its label are underlined.",
};

/** Those that point at words, while the field waits. */
export const objectionsTo = ({ doubt, judged }: ReviewField): Objection[] =>
  doubt ? (judged.objections ?? []).filter(({ span }) => span) : [];
