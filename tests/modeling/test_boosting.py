import numpy as np

from fdp.modeling.boosting import LightGBM


def test_shap_values_of_many_rows_are_those_that_lightgbm_gives_for_each():
    rng = np.random.default_rng(0)
    x = np.maximum(rng.normal(size=(2000, 20)), 0).astype("float32")
    member = LightGBM.fit(x, (x[:, 0] * x[:, 1] + rng.normal(size=2000) > 1).astype(float), np.ones(2000), 0)
    np.testing.assert_allclose(member.contributions(x), member.booster.predict(x, pred_contrib=True)[:, :-1], atol=1e-9)
