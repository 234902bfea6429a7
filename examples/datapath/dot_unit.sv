// Adds four bf16 products to an fp32 accumulator in each cycle. unit.json describes it to tosaref.

module dot_unit #(
    parameter int FractionBits = 25  // kept below the largest exponent of a block
) (
    input logic clock,
    input logic clear,  // start from +0
    input logic [3:0][15:0] a,
    input logic [3:0][15:0] b,
    output logic [31:0] sum
);
  // significand * 2^(exponent - 23). A subnormal counts as zero.
  typedef struct packed {
    logic is_negative, is_infinite, is_nan;
    int exponent;
    longint significand;
  } term_t;

  function automatic term_t unpack(logic [31:0] bits);
    term_t term;
    term.is_negative = bits[31];
    term.is_infinite = bits[30:0] == 31'h7F800000;
    term.is_nan = bits[30:0] > 31'h7F800000;
    term.exponent = int'(bits[30:23]) - 127;
    term.significand = bits[30:23] == 0 ? 0 : 64'({1'b1, bits[22:0]});
    return term;
  endfunction

  // Exact, and not normalised.
  function automatic term_t multiply(term_t x, term_t y);
    term_t term;
    term.is_negative = x.is_negative ^ y.is_negative;
    term.exponent = x.exponent + y.exponent;
    term.significand = x.significand * y.significand >> 23;
    term.is_infinite = x.is_infinite || y.is_infinite;
    term.is_nan = x.is_nan || y.is_nan || (term.is_infinite && term.significand == 0);
    return term;
  endfunction

  // total * 2^last_place, to nearest even. A result that is still subnormal becomes +0.
  function automatic logic [31:0] round(longint total, int last_place);
    longint size = total < 0 ? -total : total;
    int exponent = $clog2(size + 1) - 1 + last_place;
    int dropped;
    longint kept, bits;
    if (size == 0 || exponent < -127) return 0;
    if (exponent < -126) exponent = -126;
    dropped = exponent - 23 - last_place;
    if (dropped <= 0) kept = size << -dropped;
    else kept = (size + (64'd1 << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    bits = ((longint'(exponent) + 126) << 23) + kept;
    if (bits < 64'h800000) return 0;
    return {total < 0, bits < 64'h7F800000 ? bits[30:0] : 31'h7F800000};
  endfunction

  function automatic logic [31:0] add_block(logic [31:0] accumulator);
    term_t terms[5];
    int top = -1000;
    longint total = 0;
    logic has_nan = 0;
    logic [1:0] has_infinity = 0;  // by sign
    terms[4] = unpack(accumulator);
    for (int i = 0; i < 4; i++) terms[i] = multiply(unpack({a[i], 16'b0}), unpack({b[i], 16'b0}));
    foreach (terms[i]) begin
      has_nan |= terms[i].is_nan;
      has_infinity[terms[i].is_negative] |= terms[i].is_infinite;
      if (terms[i].significand != 0 && terms[i].exponent > top) top = terms[i].exponent;
    end
    if (has_nan || &has_infinity) return 32'h7FC00000;
    if (|has_infinity) return {has_infinity[1], 31'h7F800000};
    foreach (terms[i]) begin
      longint aligned = terms[i].significand << (FractionBits - 23) >> (top - terms[i].exponent);
      total += terms[i].is_negative ? -aligned : aligned;
    end
    return round(total, top - FractionBits);
  endfunction

  always_ff @(posedge clock) sum <= add_block(clear ? 0 : sum);
endmodule
