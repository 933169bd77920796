"""Prints what some cameras send and what the host makes of it, for the JavaScript tests."""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import tpca


def record(model, frames, in_packets):
    camera, receiver, messages = tpca.Camera(model, 2), tpca.Receiver(model), []
    for number, frame in enumerate(frames):
        now = number * 5000
        if in_packets:
            sent, push = camera.packets(frame, 51, now=now, counter=number), receiver.push
        else:
            sent, push = [camera.encode(frame, now=now)], receiver.push_stream
        for payload in sent:
            pictures = [picture.image.ravel().tolist() for picture in push(payload)]
            answer = receiver.take_answer()
            if answer:
                camera.answer(answer)
            messages.append({"payload": payload, "pictures": pictures, "answer": answer})
    return {"model": bytes(model), "messages": messages}


files = sorted((Path(__file__).parents[2] / "host/samples/street/test").iterdir())
frames = np.stack([np.asarray(Image.open(file).convert("RGB"))[30:83, 50:125] for file in files])
degrees = frames[..., 1] / 10 - 5
cameras = {
    "dayOne": record(tpca.Model.day_one(), frames, in_packets=False),
    "trained": record(tpca.train(frames[:4]), frames[4:], in_packets=True),
    "thermal": record(tpca.train(degrees[:4]), degrees[4:5], in_packets=False),
}
json.dump(cameras, sys.stdout, default=list)
