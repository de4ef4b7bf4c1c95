"""A script: load a model as a user would, and compare its answers with those on standard input."""

import gc
import json
import os
import sys

if __name__ == "__main__":
    gc.disable()
    import mlflow.pyfunc
    import numpy as np
    import pandas as pd

    model, expected = mlflow.pyfunc.load_model(sys.argv[1]), json.load(sys.stdin)
    inputs = pd.DataFrame(expected["inputs"], columns=model.input_example.columns)
    answers = model.predict(inputs).filter(regex="^p_")
    if not np.allclose(answers, expected["probabilities"], rtol=0, atol=1e-6):
        sys.exit("its probabilities differ from those of the model that was scored")
    os._exit(0)  # tearing down MLflow takes as long as the prediction
