def scale_and_shift(x, scale, shift):
    # Two ops come from here.
    scaled = x * scale
    return scaled + shift
