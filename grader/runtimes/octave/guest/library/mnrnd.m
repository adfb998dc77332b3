function counts = mnrnd(n, p)
  counts = accumarray(bm_draw(numel(p), n, true, p), 1, [numel(p), 1])';
end
