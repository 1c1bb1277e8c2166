"""Times JoeyNMT for `neural.py`, which runs this in JoeyNMT's environment.

It reads the subword text in the working folder, and takes the plan as JSON.
"""

import json
import sys
import time
from pathlib import Path

import torch
from joeynmt.config import parse_global_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import TrainManager

_GRU = {
    "type": "recurrent",
    "rnn_type": "gru",
    "embeddings": {"embedding_dim": 256},
    "dropout": 0.3,
}
_TRANSFORMER = {
    "type": "transformer",
    "num_layers": 4,
    "num_heads": 4,
    "hidden_size": 128,
    "ff_size": 256,
    "dropout": 0.3,
    "layer_norm": "pre",
    "embeddings": {"embedding_dim": 128, "scale": True},
}
MODELS = {
    # Its GRU cannot tie the output layer. This width gives it our size and our arithmetic.
    "gru": {
        "encoder": {**_GRU, "hidden_size": 256, "bidirectional": True},
        "decoder": {**_GRU, "hidden_size": 416, "attention": "luong", "init_hidden": "bridge"},
    },
    "transformer": {"encoder": _TRANSFORMER, "decoder": _TRANSFORMER, "tied_softmax": True},
}


def configuration(plan):
    side = {"level": "word", "voc_file": "vocabulary"}
    return {
        "name": "peer",
        "model_dir": ".",
        "use_cuda": False,
        "data": {
            "train": "train",
            "dev": "test",
            "src": {"lang": "en", **side},
            "trg": {"lang": "de", **side},
        },
        "training": {
            "batch_size": plan["sentences"],
            "updates": plan["warm_up"] + plan["updates"] + 1,
            "learning_rate": 0.0003,
            "scheduling": "exponential",
            "label_smoothing": 0.1,
            "clip_grad_norm": 1.0,
        },
        "testing": {
            "beam_size": plan["beam"],
            "beam_alpha": 1.0,
            "min_output_length": plan["length"],
            "max_output_length": plan["length"],
            "eval_metrics": [],
        },
        "model": {**MODELS[plan["backbone"]], "tied_embeddings": True},
    }


class TimedTraining(TrainManager):
    marks = ()

    def _train_step(self, batch):
        self.marks += ((time.process_time(), self.stats.total_tokens),)
        return super()._train_step(batch)


def main():
    plan = json.loads(sys.argv[1])
    torch.set_num_threads(1)
    args = parse_global_args(configuration(plan), mode="train")
    model, train, test, _ = prepare(args, rank=0, mode="train")
    place = {"device": args.device, "n_gpu": 0, "autocast": args.autocast}

    started = time.process_time()
    predict(model, test, args=args.test, **place)
    search = time.process_time() - started

    training = TimedTraining(0, model, Path(), train_args=args.train, dev_args=args.test, **place)
    training.train_and_validate(train, test)
    (start, before), (end, after) = training.marks[plan["warm_up"]], training.marks[-1]
    size = sum(parameter.numel() for parameter in model.parameters())
    print(json.dumps({"size": size, "train": (after - before) / (end - start), "search": search}))


if __name__ == "__main__":
    main()
