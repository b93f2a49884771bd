"""One fit and no table, by pyfixest: pyfixest_fit.py DATA FORMULA."""

import json
import sys

import pandas as pd
import pyfixest

data = pd.read_csv(sys.argv[1], engine="pyarrow")
data = data.astype(dict.fromkeys(data.columns.intersection(["a", "b"]), "category"))
fit = pyfixest.feols(sys.argv[2], data, vcov="iid", copy_data=False, store_data=False, lean=True)
slopes = fit.coef().filter(regex=r"^x\d+$")
print(json.dumps(slopes.add_prefix("coefficients/").to_dict()))
