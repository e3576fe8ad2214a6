"""What the compiled-in families model, on an installed PyTorch. regress.toml beside it says how to run it."""

import functools
from collections.abc import Callable

import torch
from regress_variants import Case, Suite

import cat_cases
import resnet

OPERATORS: dict[str, Callable[[torch.Tensor, torch.Tensor], object]] = {
    "split": lambda a, _: torch.split(a, 4),
    "add": torch.add,
    "cat": lambda a, b: torch.cat([a, b]),
}


class PassThrough(torch.Tensor):
    """A subclass that overrides nothing."""


class SmallOperator:
    def __init__(self, case: Case) -> None:
        torch.manual_seed(1)
        tensors = [torch.rand(8, 8, device=case.device) for _ in range(2)]
        self.plain = functools.partial(OPERATORS[case.name], *tensors)
        self.subclassed = functools.partial(OPERATORS[case.name], *(each.as_subclass(PassThrough) for each in tensors))


def profiler(shapes: bool) -> Callable[[], torch.profiler.profile]:
    return lambda: torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=shapes)


suite = Suite()

subclass = suite.family("subclass", "small operators on a tensor subclass", cases=list(OPERATORS),
                        inputs=SmallOperator, on_any_device=True)
subclass.variant("plain", lambda operator: operator.plain())
subclass.variant("subclassed", lambda operator: operator.subclassed())

shapes = suite.family("shapes", "what the profiler's record_shapes costs", cases=["split"], inputs=SmallOperator)
shapes.variant("without", lambda operator: operator.plain(), around=profiler(shapes=False))
shapes.variant("recorded", lambda operator: operator.plain(), around=profiler(shapes=True))

# Each step changes the weights, so no two give the same loss.
step = suite.family("resnet", "a training step of ResNet-50", cases=resnet.CASES[:1], long_cases=resnet.CASES[1:],
                    inputs=resnet.Training, check=False, on_any_device=True,
                    throughput=("img", lambda case: resnet.batch_and_side(case)[0]))
step.variant("plain", lambda training: training.step(training.images))
step.variant("subclassed", lambda training: training.step(training.images.as_subclass(PassThrough)))

cat = suite.family("cat", "torch.cat on the cases of the compiled-in cat", cases=cat_cases.SHORT,
                   long_cases=[name for name in cat_cases.CASES if name not in cat_cases.SHORT],
                   inputs=cat_cases.Inputs, on_any_device=True)
cat.variant("allocating", lambda inputs: torch.cat(inputs.tensors, inputs.axis))
cat.variant("out", lambda inputs: torch.cat(inputs.tensors, inputs.axis, out=inputs.output))

suite.main()
