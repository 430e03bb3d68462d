// Repository layouts with the files that `datasets` 5.2 reads for each split. The interop tests confirm them.

const toCard = (yaml) => `---\n${yaml}\n---\n# Card\n`;

export const HUB_LAYOUTS = {
  "sharded names are complete split names": {
    otherFiles: ["train.jsonl", "test/extra.jsonl"],
    splits: {
      train: ["data/train-00000-of-00002-9f2c.jsonl", "data/train-00001-of-00002-11ab.jsonl"],
      train_hard: ["data/train_hard-00000-of-00001.jsonl"],
      test: ["data/test-00000-of-00001.jsonl"],
      eval: ["data/eval-00000-of-00001.jsonl"],
    },
  },
  "directory keywords precede filename keywords": {
    otherFiles: ["validation.jsonl", "pretrain/a.jsonl"],
    splits: { train: ["train/test.jsonl", "en/my_training/b.jsonl"], test: ["eval-1/train.jsonl"] },
  },
  "filename keywords need separators": {
    otherFiles: ["constraints.jsonl", "latest.jsonl", "Train.jsonl"],
    splits: {
      train: ["en/train.jsonl", "fr/train1.jsonl", "a_train.jsonl"],
      validation: ["dev.jsonl", "val_2.jsonl"],
      test: ["evaluation.jsonl"],
    },
  },
  "without keywords, every visible file is train": {
    otherFiles: [".hidden.jsonl", ".cache/a.jsonl", "__MACOSX/a.jsonl", "config.json", "notes.txt"],
    splits: { train: ["__a.jsonl", "a.jsonl", "more/b.json", "z.jsonl"] },
  },
  "the most common format is read": {
    otherFiles: ["all.parquet"],
    splits: { train: ["a.jsonl", "b.jsonl"] },
  },
  "Parquet has priority in a tie": { otherFiles: ["train.jsonl"], splits: { train: ["train.parquet"] } },
  "data_files maps splits to patterns": {
    card: toCard(`configs:
- config_name: other
  data_files: train.jsonl
- config_name: default
  data_files:
  - split: train
    path: [b/*.jsonl, "a/**/part-[!0]?.jsonl"]
  - split: hard
    path: ./test.jsonl`),
    otherFiles: ["train.jsonl", "b/deep/x.jsonl", "a/part-01.jsonl"],
    splits: { train: ["b/1.jsonl", "a/part-10.jsonl", "a/x/part-11.jsonl"], hard: ["test.jsonl"] },
  },
  "a list of patterns is train, under data_dir": {
    card: toCard("configs:\n- config_name: only\n  data_dir: v2\n  data_files: [z.jsonl, test.jsonl]").replaceAll(
      "\n",
      "\r\n",
    ),
    otherFiles: ["v2/train.jsonl", "v1/z.jsonl", "z.jsonl", "test.jsonl"],
    splits: { train: ["v2/z.jsonl", "v2/test.jsonl"] },
  },
  "default selects a config, whose data_dir defines the splits": {
    card: toCard("configs:\n- config_name: en\n  data_dir: en\n- config_name: fr\n  data_dir: fr\n  default: yes"),
    otherFiles: ["en/train.jsonl"],
    splits: { train: ["fr/train.jsonl"], test: ["fr/test.jsonl"] },
  },
  "a string is train": {
    card: toCard("configs:\n- config_name: default\n  data_files: data/test*"),
    otherFiles: ["data/train.jsonl"],
    splits: { train: ["data/test.jsonl"] },
  },
};

export function listLayoutFiles({ otherFiles, splits }) {
  return [...otherFiles, ...Object.values(splits).flat()];
}
