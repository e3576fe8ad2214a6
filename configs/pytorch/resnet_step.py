"""A training step of ResNet-50, on plain or subclassed images. Prints 'N img/s'."""

import torch
import torchvision

from timing import PassThrough, make_parser, seconds_a_call


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--subclass", action="store_true")
    parser.add_argument("--layout", choices=["contiguous", "channels-last"], default="contiguous")
    parser.add_argument("--precision", choices=["full", "mixed"], default="full")
    parser.add_argument("--batch", type=int, help="default: 64 on a GPU, 2 on a CPU")
    parser.add_argument("--side", type=int, help="in pixels; default: 224 on a GPU, 64 on a CPU")
    options = parser.parse_args()

    device = options.device
    on_gpu = device.type == "cuda"
    batch = options.batch or (64 if on_gpu else 2)
    side = options.side or (224 if on_gpu else 64)
    layout = torch.channels_last if options.layout == "channels-last" else torch.contiguous_format
    mixed = options.precision == "mixed"

    torch.manual_seed(79321)
    model = torchvision.models.resnet50().to(device, memory_format=layout)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.001, momentum=0.9)
    # Half precision on a GPU needs its loss scaled; a CPU uses bfloat16, which does not.
    scaler = torch.cuda.amp.GradScaler(enabled=mixed and on_gpu)
    images = torch.rand(batch, 3, side, side, device=device).contiguous(memory_format=layout)
    labels = torch.randint(1000, (batch,), device=device)
    if options.subclass:
        images = images.as_subclass(PassThrough)

    def step() -> None:
        optimiser.zero_grad(set_to_none=True)
        with torch.autocast(device.type, enabled=mixed):
            loss = torch.nn.functional.cross_entropy(model(images), labels)
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()

    print(f"{batch / seconds_a_call(step, device, batches=15 if on_gpu else 1):.4f} img/s")


if __name__ == "__main__":
    main()
