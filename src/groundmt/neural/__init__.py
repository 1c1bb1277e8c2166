"""The OVC system. Equation numbers are those of Wang and Xiong (2021)."""
