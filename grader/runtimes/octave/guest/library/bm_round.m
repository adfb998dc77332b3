function y = bm_round(x, digits, kind)
  if nargin > 2 && strcmpi(kind, 'significant')
    digits = digits - floor(log10(abs(x + (x == 0)))) - 1;
  elseif ischar(digits) || (nargin > 2 && ~strcmpi(kind, 'decimals'))
    bm_unsupported('this option of round');
  end
  up = 10 .^ max(digits, 0);
  down = 10 .^ max(-digits, 0);
  y = round(x .* up ./ down) .* down ./ up;
end
