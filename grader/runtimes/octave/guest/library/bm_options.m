function options = bm_options(options, pairs)
  for k = 1:2:numel(pairs)
    options.(char(pairs{k})) = pairs{k + 1};
  end
end
