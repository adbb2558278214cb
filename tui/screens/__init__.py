"""The views, and the pages that open over them."""
