"""Fine-tune a T5 on the pairs that `lm-eval-africa pairs` writes.

lm-eval-africa pairs massive_en-US_t2t --split train -o pairs.jsonl
python examples/finetune_t5.py pairs.jsonl tuned-t5
"""

import argparse

from datasets import Dataset
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fine-tune a T5 on input and target pairs.")
    parser.add_argument("pairs", help="JSON Lines with `input` and `target`")
    parser.add_argument("output", help="folder for the checkpoint")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--epochs", type=float, default=1.5)
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    model = AutoModelForSeq2SeqLM.from_pretrained(args.model)
    pairs = Dataset.from_json(args.pairs)
    encoded = pairs.map(
        lambda batch: tokenizer(batch["input"], text_target=batch["target"]),
        batched=True,
        remove_columns=pairs.column_names,
    )
    trainer = Seq2SeqTrainer(
        model=model,
        args=Seq2SeqTrainingArguments(
            output_dir=args.output,
            num_train_epochs=args.epochs,
            per_device_train_batch_size=16,
            learning_rate=1e-3,
            warmup_steps=30,
            train_sampling_strategy="group_by_length",
            save_strategy="no",
            logging_steps=50,
            report_to="none",
        ),
        train_dataset=encoded,
        data_collator=DataCollatorForSeq2Seq(tokenizer, model),
        processing_class=tokenizer,
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()
