"""The published comparison of chain and tree CRFs, with ablations and transfer between sites."""
