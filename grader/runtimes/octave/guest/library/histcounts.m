function [counts, edges, bins] = histcounts(x, edges)
  if nargin < 2 || isscalar(edges)
    bm_unsupported('histcounts without edges');
  end
  bins = discretize(x, edges);
  bins(isnan(bins)) = 0;
  counts = sum(bins(:) == 1:numel(edges) - 1, 1);
end
