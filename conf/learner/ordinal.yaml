defaults: [ordinal_logit, site_logit, weakest_link, monotone_forest, monotone_boosting]
