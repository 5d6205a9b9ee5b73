"""Train on simulated lidar shots, save the model, and classify new shots with it."""

import numpy as np

import neuromast

neuromast.simulate("echo", "recordings")
trained = neuromast.train("echo", "recordings", background="water")
print(f"Cross-validated balanced accuracy: {trained.training.balanced_accuracy:.1%}")
trained.save("wake.nm")

(file,) = neuromast.simulate("echo", "dive", seed=1, classes=["bubbles"], recordings=1, range_m=2.5)
shots = np.load(file)["shots"]

model = neuromast.load("wake.nm")
print(model.predict(shots[0]))
results = model.predict(shots)
print(results)
ranges_m = results.figures["range_m"][results.label == "bubbles"]
print(f"The bubbles are {np.nanmedian(ranges_m):.2f} m away.")
