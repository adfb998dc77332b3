function text = bm_int2str(x)
  if isscalar(x) && isa(x, 'double') && isreal(x) && abs(x) < 1e10
    text = sprintf('%d', round(x) + 0);
  else
    text = int2str(x);
  end
end
