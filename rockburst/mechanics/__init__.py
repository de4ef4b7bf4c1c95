"""Stresses: how they follow from a site survey, and what engineers judge from them."""
