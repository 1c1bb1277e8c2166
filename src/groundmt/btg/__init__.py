"""The phrase-based system of Xiong et al. (2008)."""
