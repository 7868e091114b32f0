"""The network: encoder, attention, decoder, copy pointer and answer picker.

Shape letters, here and everywhere: B batch, S source, T target, K beam, V generation vocabulary,
C what can be copied (S, or 2 S with forms), X extended vocabulary (V + C),
R rows (B, K and T flattened), W width, L span length.
"""
