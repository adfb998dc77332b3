function bins = discretize(x, edges)
  if isscalar(edges)
    bm_unsupported('discretize with a number of bins');
  end
  bins = min(lookup(edges, x), numel(edges) - 1);
  bins(~(x >= edges(1) & x <= edges(end))) = NaN;
end
