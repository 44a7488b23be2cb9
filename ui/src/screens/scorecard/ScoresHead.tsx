/** The head of a table of scores: the columns that name a row, and then those with figures. */
export function ScoresHead({ names, figures }: { names: string[]; figures: string[] }) {
  return (
    <thead>
      <tr>
        {[...names, ...figures].map((column, index) => (
          <th key={column} className={index < names.length ? undefined : "numeric"}>
            {column}
          </th>
        ))}
      </tr>
    </thead>
  );
}
