"""The retrieval models of Litschko et al. (SIGIR 2018, 2019)."""
