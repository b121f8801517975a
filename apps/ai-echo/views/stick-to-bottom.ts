import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

const NEAR_BOTTOM_PX = 40;

/**
 * Auto-scrolls to the newest content until the operator scrolls up. Auto-scroll resumes when `resetKey`
 * changes.
 */
export function useStickToBottom(resetKey: number): {
  scrollerRef: RefObject<HTMLDivElement | null>;
  scrollToElement: (target: Element) => void;
} {
  const scrollerRef = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  const scrollToBottom = (): void => {
    if (isFollowing.current) scrollerRef.current?.scrollTo({ top: scrollerRef.current.scrollHeight });
  };
  useLayoutEffect(() => {
    const element = scrollerRef.current;
    if (!element) return undefined;
    let lastScrollTop = 0;
    const onScroll = (): void => {
      const { scrollHeight, scrollTop, clientHeight } = element;
      // New content or a smaller viewport also increases the distance to the bottom, but never decreases
      // `scrollTop`.
      if (scrollHeight - scrollTop - clientHeight < NEAR_BOTTOM_PX) isFollowing.current = true;
      else if (scrollTop < lastScrollTop) isFollowing.current = false;
      lastScrollTop = scrollTop;
    };
    const resizeObserver = new ResizeObserver(scrollToBottom);
    resizeObserver.observe(element);
    element.addEventListener('scroll', onScroll);
    return () => resizeObserver.disconnect();
  }, []);
  useLayoutEffect(() => void (isFollowing.current = true), [resetKey]);
  useLayoutEffect(scrollToBottom);
  const scrollToElement = (target: Element): void => {
    isFollowing.current = false;
    target.scrollIntoView({ block: 'center' });
  };
  return { scrollerRef, scrollToElement };
}
