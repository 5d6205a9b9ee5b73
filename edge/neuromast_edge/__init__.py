"""What runs on the vehicle: kernels, the model file, engines and readers."""
