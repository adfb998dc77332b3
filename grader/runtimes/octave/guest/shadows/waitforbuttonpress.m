function key = waitforbuttonpress()
  if nargout
    key = 0;
  end
end
