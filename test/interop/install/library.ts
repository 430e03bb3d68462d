// Compiled and run inside each installed project. Exercises the lazily loaded dependencies.
import { compilePydantic, type EpisodeRecord, loadEnvironment, rollouts, run } from "rollmill";

const SOURCE = `
from decimal import Decimal
from pydantic import BaseModel, Field, model_validator

class Probe(BaseModel):
    word: str = Field(pattern="^(a+)+$")

    @model_validator(mode="after")
    def show(self):
        raise ValueError(f"{Decimal(2).ln():.5f}")
`;

const probeModel = compilePydantic(SOURCE, "Probe");
const verdicts = ["a", `${"a".repeat(5000)}b`].map((word) => probeModel.check(JSON.stringify({ word })));

const records: EpisodeRecord[] = [];
for await (const record of rollouts({ env: "pdf-form-fill", policy: "oracle", examples: 2 })) records.push(record);
for (const env of ["pdf-form-fill", "pydantic-adherence"])
  await run({ env, policy: "noisy", examples: 8, format: "parquet", out: `runs/${env}` });

const session = (await loadEnvironment("pdf-form-fill")).start(0);
// @ts-expect-error: this is an error only if the declarations were found.
session.done satisfies string;

console.log(JSON.stringify({ verdicts, rewards: records.map(({ reward }) => reward) }));
