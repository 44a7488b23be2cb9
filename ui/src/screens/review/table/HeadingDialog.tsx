import { useState } from "react";
import type { ColumnView, TablePage } from "@/api";
import { Dialog, Field, Select } from "@/components";
import { headingText } from "./TableGrid";

interface HeadingDialogProps {
  page: TablePage;
  column: ColumnView;
  onHeading: (index: number) => Promise<unknown>;
  onClose: () => void;
}

export function HeadingDialog({ page, column, onHeading, onClose }: HeadingDialogProps) {
  const [chosen, setChosen] = useState(String((column.heading ?? page.headings[0])?.index));
  const options = page.headings.map((heading) => {
    const user = page.columns.find((other) => other.heading?.index === heading.index);
    return { value: String(heading.index), label: headingText(heading) + (user ? ` (now ${user.name})` : "") };
  });
  const isChanged = chosen !== String(column.heading?.index);
  return (
    <Dialog
      title={`Where ${column.name} stands`}
      description="Its cells are read again under that heading, in place of any that you corrected."
      onClose={onClose}
      submit={{ label: "Read it there", disabled: !isChanged, run: () => onHeading(Number(chosen)) }}
    >
      <Field label="Heading">
        <Select
          autoFocus
          value={chosen}
          options={options}
          onValue={setChosen}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
      </Field>
    </Dialog>
  );
}
