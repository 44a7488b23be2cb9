import { ChevronRight } from "lucide-react";
import { Fragment, useState } from "react";
import type { FieldScorecard, ReaderScorecard, Sample } from "@/api";
import { Section } from "@/components";
import { formatCount } from "@/lib/format";
import { FieldDetail } from "./FieldDetail";
import { Rate } from "./Rate";
import { ScoresHead } from "./ScoresHead";
import { Spend } from "./Spend";
import { SpotCheck } from "./SpotCheck";

const COLUMNS = ["Read", "Correct accepted", "Wrong accepted", "Wrong in spot checks", "Abstained"];

function Figures({ fields }: { fields: FieldScorecard[] }) {
  const sum = (count: (field: FieldScorecard) => number) => fields.reduce((total, field) => total + count(field), 0);
  const size = ({ right, wrong }: Sample) => right + wrong;
  const read = sum(({ accepted, abstained, absent }) => accepted + abstained + absent);
  const checked = sum((field) => size(field.checked));
  const cells = [
    formatCount(read),
    <Rate count={sum((field) => field.checked.right)} of={checked} />,
    <Rate count={sum((field) => field.checked.wrong)} of={checked} />,
    <Rate count={sum((field) => field.spotChecked.wrong)} of={sum((field) => size(field.spotChecked))} />,
    <Rate count={sum((field) => field.abstained)} of={read} />,
  ];
  return cells.map((cell, index) => (
    <td key={index} className="numeric">
      {cell}
    </td>
  ));
}

export function ReaderCard({ score }: { score: ReaderScorecard }) {
  const { reader, kind, fields } = score;
  const [opened, setOpened] = useState<string>();
  return (
    <Section title={reader} description={<Spend reader={reader} kind={kind} />} actions={<SpotCheck reader={reader} />}>
      <div className="card">
        <table className="table scores">
          <ScoresHead names={[kind === "extractor" ? "Field" : "Question"]} figures={COLUMNS} />
          <tbody>
            {fields.map((field) => (
              <Fragment key={field.name}>
                <tr>
                  <th scope="row" className="disclosure">
                    <button
                      aria-expanded={opened === field.name}
                      onClick={() => setOpened(opened === field.name ? undefined : field.name)}
                    >
                      <ChevronRight />
                      {field.name}
                    </button>
                  </th>
                  <Figures fields={[field]} />
                </tr>
                {opened === field.name && (
                  <tr>
                    <td colSpan={COLUMNS.length + 1} className="detail-cell">
                      <FieldDetail score={score} field={field} />
                    </td>
                  </tr>
                )}
              </Fragment>
            ))}
            {fields.length > 1 && (
              <tr>
                <th scope="row">All</th>
                <Figures fields={fields} />
              </tr>
            )}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
