import { ChartSpline } from "lucide-react";
import { call, useQuery } from "@/api";
import { navigate } from "@/app/routes";
import { Button, EmptyState, Loaded, Page, Screen } from "@/components";
import { ExportMenu } from "../results/ExportMenu";
import { Compare } from "./Compare";
import { Effort } from "./Effort";
import { ReaderCard } from "./ReaderCard";
import "./scorecard.css";

export default function ScorecardScreen() {
  const query = useQuery("scorecard", {}, { on: ["reviews", "sessions"] });
  return (
    <Screen
      title="Scorecard"
      actions={
        <ExportMenu hasFields name="reviews" save={(format, path) => call("save_review_export", { format, path })} />
      }
    >
      <Loaded query={query}>
        {(scores) =>
          scores.length === 0 ? (
            <EmptyState
              icon={ChartSpline}
              title="No reader has been used yet"
              actions={<Button onClick={() => navigate({ screen: "results", paths: [] })}>Read some files</Button>}
            >
              Your reviews score each reader, field by field.
            </EmptyState>
          ) : (
            <Page>
              <p className="muted">
                Correct and wrong count the accepted values that you reviewed. You are likelier to review one that looks
                wrong, so only a spot check gives a fair rate. Each range is a 95% interval.
              </p>
              {scores.map((score) => (
                <ReaderCard key={`${score.reader} ${score.kind}`} score={score} />
              ))}
              <Effort />
              <Compare />
            </Page>
          )
        }
      </Loaded>
    </Screen>
  );
}
