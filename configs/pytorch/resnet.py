"""A training step of ResNet-50, in either memory layout, and in full or mixed precision."""

import torch
from regress_variants import Case

CASES = ["contiguous-full", "contiguous-mixed", "channels-last-full", "channels-last-mixed"]


def batch_and_side(case: Case) -> tuple[int, int]:
    """The images in a step, and their width and height in pixels."""
    return (2, 64) if case.device == "cpu" else (64, 224)


class Training:
    def __init__(self, case: Case) -> None:
        import torchvision  # which is slow to load, and only this family needs

        self.device = torch.device(case.device)
        self.is_mixed = case.name.endswith("mixed")
        layout = torch.channels_last if case.name.startswith("channels-last") else torch.contiguous_format
        batch, side = batch_and_side(case)

        torch.manual_seed(79321)
        self.model = torchvision.models.resnet50().to(self.device, memory_format=layout)
        self.optimiser = torch.optim.SGD(self.model.parameters(), lr=0.001, momentum=0.9)
        # Half precision on a GPU needs its loss scaled; a CPU uses bfloat16, which does not.
        self.scaler = torch.cuda.amp.GradScaler(enabled=self.is_mixed and self.device.type == "cuda")
        self.images = torch.rand(batch, 3, side, side, device=self.device).contiguous(memory_format=layout)
        self.labels = torch.randint(1000, (batch,), device=self.device)

    def step(self, images: torch.Tensor) -> None:
        self.optimiser.zero_grad(set_to_none=True)
        with torch.autocast(self.device.type, enabled=self.is_mixed):
            loss = torch.nn.functional.cross_entropy(self.model(images), self.labels)
        self.scaler.scale(loss).backward()
        self.scaler.step(self.optimiser)
        self.scaler.update()
